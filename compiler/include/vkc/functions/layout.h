// Functions that move and select elements without computing on them.
#pragma once

#include "vkc/functions/creation.h"

#pragma GCC visibility push(default)
namespace vkc {

using Axes = std::vector<std::int64_t>;

/// One dimension may be -1, for whatever is left.
Value reshape(const Value& x, Dims dims);
/// A matrix, whose rows are the axes before `axis` and whose columns are the rest.
Value flatten(const Value& x, std::int64_t axis = 1);
/// Removes axes of size 1.
Value squeeze(const Value& x, const Axes& axes);
/// Inserts axes of size 1, at these positions of the result.
Value unsqueeze(const Value& x, const Axes& axes);
Value transpose(const Value& x, const Axes& order);
Value move_axis(const Value& x, std::int64_t from, std::int64_t to);
/// Reverses the order of the elements along `axis`.
Value flip(const Value& x, std::int64_t axis);
Value broadcast_to(const Value& x, const Dims& dims);
/// Repeats the whole of `x`, so many times along each axis.
Value tile(const Value& x, const Dims& repeats);

/// Python's x[start:stop:step] along `axis`: negative bounds count from the end, and are then clamped.
Value slice(const Value& x, std::int64_t axis, const Dim& start, const Dim& stop, std::int64_t step = 1);
/// The same between integer scalars, which makes the size depend on the data.
Value slice(const Value& x, std::int64_t axis, const Value& start, const Value& stop, std::int64_t step = 1);
/// Consecutive parts of these sizes, which must add up to the whole axis.
std::vector<Value> split(const Value& x, std::int64_t axis, const Dims& sizes);
Value concat(const std::vector<Value>& parts, std::int64_t axis);
/// Joins along a new axis.
Value stack(const std::vector<Value>& parts, std::int64_t axis);
/// The entries at `indices`, whose dimensions take the place of `axis`. A negative index counts from the
/// end. One that is out of range is an error if it is a constant, and is clamped otherwise.
Value take(const Value& x, const Value& indices, std::int64_t axis);

/// The matrices on the last two axes, with zeros below or above the diagonal that lies `offset` above the
/// main one.
Value triu(const Value& x, const Operand& offset = 0);
Value tril(const Value& x, const Operand& offset = 0);

/// Where the pixels of a block lie among the channels: each in a run of channels, as in TensorFlow, or side
/// by side for each channel, as in PyTorch's pixel_shuffle.
enum class BlockOrder { pixels_first, channels_first };
/// Between [N, C * block * block, H, W] and [N, C, H * block, W * block].
Value depth_to_space(const Value& x, std::int64_t block, BlockOrder order = BlockOrder::pixels_first);
Value space_to_depth(const Value& x, std::int64_t block, BlockOrder order = BlockOrder::pixels_first);

enum class PadMode { constant, reflect, edge, wrap };
/// `before` and `after` have an entry for every axis; a negative one crops.
Value pad(const Value& x, const Dims& before, const Dims& after, const Operand& fill = 0,
          PadMode mode = PadMode::constant);
/// Crops, or pads with zeros, to `sizes` along `axes`, alike on both sides.
Value center_crop_pad(const Value& x, const Axes& axes, const Dims& sizes);

}  // namespace vkc
#pragma GCC visibility pop

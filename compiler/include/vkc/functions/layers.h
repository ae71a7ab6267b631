// Convolution and pooling. Data is [batch, channels, spatial axes...].
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// How a kernel slides. Each list has an entry for every spatial axis, or is empty for the default.
struct WindowOptions {
  Shape strides;
  Shape dilations;
  Dims pads_begin;
  Dims pads_end;
};

struct ConvOptions {
  WindowOptions window;
  std::int64_t groups = 1;
  std::optional<Value> bias;
};
/// `weights` are [output channels, channels / groups, kernel...].
Value conv(const Value& x, const Value& weights, const ConvOptions& options = {});
/// `weights` are [channels, output channels / groups, kernel...]. Pads crop the result; a negative one
/// extends it.
Value conv_transpose(const Value& x, const Value& weights, const ConvOptions& options = {});

struct Deformation {
  Value offsets;              ///< In pixels: [batch, groups * taps * spatial axes, positions...].
  std::optional<Value> mask;  ///< Factors: [batch, groups * taps, positions...].
  std::int64_t groups = 1;    ///< Of channels that move together.
};
/// A convolution whose taps each move by an offset of their own.
Value deform_conv(const Value& x, const Value& weights, const Deformation& deformation,
                  const ConvOptions& options = {});

struct PoolOptions {
  WindowOptions window;
  /// Keeps a last window that hangs past the pads.
  bool ceil_mode = false;
  /// An average divides by the pads in its window too.
  bool count_pads = false;
};
Value max_pool(const Value& x, const Shape& kernel, const PoolOptions& options = {});
Value average_pool(const Value& x, const Shape& kernel, const PoolOptions& options = {});
/// The p-norm of each window.
Value lp_pool(const Value& x, double p, const Shape& kernel, const PoolOptions& options = {});

struct MaxPoolResult {
  Value values;
  Value indices;  ///< int64: where in the flattened data each maximum first occurs.
};
MaxPoolResult max_pool_with_indices(const Value& x, const Shape& kernel, const PoolOptions& options = {});
/// Zeros of shape `dims`, with `values` at those indices.
Value max_unpool(const Value& values, const Value& indices, const Dims& dims);

/// Adds up `columns`, [batch, channels * kernel elements, windows], where the windows lie on an image of
/// `sizes`. Also known as col2im.
Value fold(const Value& columns, const Dims& sizes, const Dims& kernel, const WindowOptions& window = {});

}  // namespace vkc
#pragma GCC visibility pop

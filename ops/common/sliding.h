// The shape rules and loops of the primitives that slide a Window. `axis` is 0 for height and 1 for width.
#pragma once

#include "common/primitive.h"
#include "common/window.h"

namespace vkc {

/// That every list has two entries, with `kernel`, strides and dilations positive and pads from `least_pad`.
Status check_window(const Window& window, const Dims& kernel, int64_t least_pad);

/// From a window's first element to its last.
Dim window_extent(const Window& window, size_t axis, const Dim& kernel);

/// How many places a window has on `data` [N, C, H, W]. See Pool for `ceil_mode`.
Result<Dim> window_positions(const Window& window, size_t axis, const Dims& data, const Dims& kernel,
                             bool ceil_mode = false);

struct StepRange {
  int64_t first, end;
};
/// The i below `count` for which 0 <= start + i * step < limit. `step` is positive.
StepRange steps_within(int64_t start, int64_t step, int64_t count, int64_t limit);

/// Conv and ConvTranspose differ only in which of input and output the window slides over.
enum class ConvDirection { forward, transposed };
Result<Types> infer_convolution(ConvDirection direction, const Window& window, int64_t groups,
                                TypeSpan inputs);
Result<Tensors> convolve(ConvDirection direction, const Window& window, int64_t groups, TensorSpan inputs,
                         const TensorType& output);

}  // namespace vkc

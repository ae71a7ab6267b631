// Convolution, pooling and resizing. Data is [batch, channels, spatial axes...].
#pragma once

#include "vkc/functions/layout.h"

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

struct PoolOptions {
  WindowOptions window;
  /// Keeps a last window that hangs past the pads.
  bool ceil_mode = false;
  /// An average divides by the pads in its window too.
  bool count_pads = false;
};
Value max_pool(const Value& x, const Shape& kernel, const PoolOptions& options = {});
Value average_pool(const Value& x, const Shape& kernel, const PoolOptions& options = {});

/// Bilinear with half-pixel centres, to `sizes` along `axes`.
Value resize(const Value& x, const Axes& axes, const Dims& sizes);

}  // namespace vkc

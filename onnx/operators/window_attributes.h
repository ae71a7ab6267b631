// The attributes that convolutions and pools share.
#pragma once

#include "call.h"

namespace vkc::onnx {

/// A complete window from strides, dilations, pads and auto_pad, for `kernel` sliding over `x`.
Result<WindowOptions> read_window(Call& call, const Value& x, const Dims& kernel);

/// The window and groups of Conv and its quantised forms; the bias is left to the caller.
Result<ConvOptions> read_conv(Call& call, const Value& x, const Value& weights);
/// The same for ConvTranspose, whose output_padding and output_shape become pads.
Result<ConvOptions> read_conv_transpose(Call& call, const Value& x, const Value& weights);

}  // namespace vkc::onnx

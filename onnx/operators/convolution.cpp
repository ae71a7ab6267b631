#include "operators/table.h"
#include "operators/window_attributes.h"

namespace vkc::onnx {
namespace {

Outputs import_conv(Call& call) {
  VKC_ASSIGN(ConvOptions options, read_conv(call, call.input(0), call.input(1)));
  options.bias = call.optional_input(2);
  return conv(call.input(0), call.input(1), options);
}

Outputs import_conv_transpose(Call& call) {
  VKC_ASSIGN(ConvOptions options, read_conv_transpose(call, call.input(0), call.input(1)));
  options.bias = call.optional_input(2);
  return conv_transpose(call.input(0), call.input(1), options);
}

Outputs import_causal_conv_with_state(Call& call) {
  const auto [y, state] =
      causal_conv(call.input(0), call.input(1), call.optional_input(2), call.optional_input(3));
  return {call.choice("activation", {"none", "silu", "swish"}) == "none" ? y : swish(y), state};
}

constexpr Operator convolution_rows[] = {
    {"CausalConvWithState", 27, import_causal_conv_with_state},
    {"Conv", 1, import_conv},
    {"ConvTranspose", 1, import_conv_transpose},
};

}  // namespace

Operators convolution_operators() { return convolution_rows; }

}  // namespace vkc::onnx

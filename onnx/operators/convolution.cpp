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
  const Value x = call.input(0);
  const Value weights = call.input(1);
  const Dim channels = weights.dim(0);
  if (!channels.is_static())
    return unsupported("expected fixed weights, found shape {}", to_string(weights.dims()));
  const std::optional<Value> past = call.optional_input(3);
  const Value history = past ? concat({*past, x}, 2) : pad(x, {0, 0, weights.dim(2) - 1}, {0, 0, 0});
  Value y = conv(history, weights, {.groups = channels.value(), .bias = call.optional_input(2)});
  if (call.choice("activation", {"none", "silu", "swish"}) != "none") y = sigmoid(y) * y;
  return {y, slice(history, 2, x.dim(2), history.dim(2))};
}

constexpr Operator convolution_rows[] = {
    {"CausalConvWithState", 27, import_causal_conv_with_state},
    {"Conv", 1, import_conv},
    {"ConvTranspose", 1, import_conv_transpose},
};

}  // namespace

Operators convolution_operators() { return convolution_rows; }

}  // namespace vkc::onnx

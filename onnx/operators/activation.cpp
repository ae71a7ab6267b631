#include "operators/table.h"

namespace vkc::onnx {
namespace {

template <Value (*function)(const Value&, double)>
Outputs with_alpha(Call& call) {
  return function(call.input(0), call.real("alpha", 1));
}

Outputs import_selu(Call& call) {
  return selu(call.input(0), call.real("alpha", 1.6732632423543772), call.real("gamma", 1.0507009873554805));
}

Outputs import_gelu(Call& call) {
  return call.choice("approximate", {"none", "tanh"}) == "none" ? unary<gelu>(call) : unary<gelu_tanh>(call);
}

Outputs import_hard_sigmoid(Call& call) {
  return hard_sigmoid(call.input(0), call.real("alpha", 0.2), call.real("beta", 0.5));
}

Outputs import_shrink(Call& call) {
  return shrink(call.input(0), call.real("lambd", 0.5), call.real("bias", 0));
}

/// Before opset 13 the axis and all later ones count as one.
template <Value (*function)(const Value&, int64_t)>
Outputs along_axis(Call& call) {
  const Value x = call.input(0);
  const int64_t axis = call.axis("axis", call.opset() < 13 && x.rank() > 1 ? 1 : -1, x.rank());
  if (call.opset() >= 13 || element_count(dims_between(x, axis + 1, x.rank())) == 1) return function(x, axis);
  const Dims flat = joined({dims_between(x, 0, axis), {element_count(dims_between(x, axis, x.rank()))}});
  return reshape(function(reshape(x, flat), axis), x.dims());
}

constexpr Operator activation_rows[] = {
    {"Celu", 12, with_alpha<celu>},
    {"Elu", 1, with_alpha<elu>},
    {"Gelu", 20, import_gelu},
    {"HardSigmoid", 1, import_hard_sigmoid},
    {"HardSwish", 14, unary<hard_swish>},
    {"Hardmax", 1, along_axis<hardmax>},
    {"LeakyRelu", 1, [](Call& call) -> Outputs { return prelu(call.input(0), call.real("alpha", 0.01)); }},
    {"LogSoftmax", 1, along_axis<log_softmax>},
    {"Mish", 18, unary<mish>},
    {"PRelu", 7, [](Call& call) -> Outputs { return prelu(call.input(0), call.input(1)); }},
    {"Relu", 1, unary<relu>},
    {"Selu", 6, import_selu},
    {"Shrink", 9, import_shrink},
    {"Sigmoid", 1, unary<sigmoid>},
    {"Softmax", 1, along_axis<softmax>},
    {"Softplus", 1, unary<softplus>},
    {"Softsign", 1, unary<softsign>},
    {"Swish", 24, with_alpha<swish>},
    {"ThresholdedRelu", 10, with_alpha<thresholded_relu>},
};

}  // namespace

Operators activation_operators() { return activation_rows; }

}  // namespace vkc::onnx

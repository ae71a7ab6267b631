#include <numbers>

#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// A formula of several steps, which on float16 are taken in float32.
template <Value (*formula)(const Value&, Call&)>
Outputs in_full_precision(Call& call) {
  const Value x = call.input(0);
  return cast(formula(widened(x), call), x.dtype());
}

Value exponential_below_zero(const Value& x, double alpha) {
  return where(less(x, 0), (exp(x) - 1) * alpha, x);
}

Value elu(const Value& x, Call& call) { return exponential_below_zero(x, call.real("alpha", 1)); }

Value selu(const Value& x, Call& call) {
  return exponential_below_zero(x, call.real("alpha", 1.6732632423543772)) *
         call.real("gamma", 1.0507009873554805);
}

Value celu(const Value& x, Call& call) {
  const double alpha = call.real("alpha", 1);
  return where(less(x, 0), (exp(x / alpha) - 1) * alpha, x);
}

Value gelu(const Value& x, Call& call) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  if (call.choice("approximate", {"none", "tanh"}) == "none") return (erf(x * (1 / sqrt2)) + 1) * 0.5 * x;
  // (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel where u is far below zero.
  return sigmoid((x * x * 0.044715 + 1) * x * (2 * sqrt2 * inv_sqrtpi)) * x;
}

Value mish(const Value& x, Call& /*call*/) { return tanh(softplus(x)) * x; }
Value softsign(const Value& x, Call& /*call*/) { return x / (abs(x) + 1); }

Value swish(const Value& x, Call& call) {
  const double alpha = call.real("alpha", 1);
  return sigmoid(alpha == 1 ? x : x * alpha) * x;
}

Value hard_sigmoid(const Value& x, double alpha, double beta) { return clip(x * alpha + beta, 0, 1); }

Outputs import_hard_sigmoid(Call& call) {
  return hard_sigmoid(call.input(0), call.real("alpha", 0.2), call.real("beta", 0.5));
}

Outputs import_hard_swish(Call& call) { return hard_sigmoid(call.input(0), 1.0 / 6, 0.5) * call.input(0); }

Outputs import_shrink(Call& call) {
  const Value input = call.input(0);
  const Value x = is_float(input.dtype()) ? input : cast(input, f64);
  const double bias = call.real("bias", 0);
  const double limit = call.real("lambd", 0.5);
  return cast(where(less(x, -limit), x + bias, where(greater(x, limit), x - bias, 0)), input.dtype());
}

Outputs import_thresholded_relu(Call& call) {
  const Value x = call.input(0);
  return where(greater(x, call.real("alpha", 1)), x, 0);
}

Value hardmax(const Value& x, int64_t axis) {
  const Value positions = aligned_at(arange(Builder::of(x), x.dim(axis)), axis, x.rank());
  return cast(equal(argmax(x, axis, {.keep_axis = true}), positions), x.dtype());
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
    {"Celu", 12, in_full_precision<celu>},
    {"Elu", 1, in_full_precision<elu>},
    {"Gelu", 20, in_full_precision<gelu>},
    {"HardSigmoid", 1, import_hard_sigmoid},
    {"HardSwish", 14, import_hard_swish},
    {"Hardmax", 1, along_axis<hardmax>},
    {"LeakyRelu", 1, [](Call& call) -> Outputs { return prelu(call.input(0), call.real("alpha", 0.01)); }},
    {"LogSoftmax", 1, along_axis<log_softmax>},
    {"Mish", 18, in_full_precision<mish>},
    {"PRelu", 7, [](Call& call) -> Outputs { return prelu(call.input(0), call.input(1)); }},
    {"Relu", 1, [](Call& call) -> Outputs { return relu(call.input(0)); }},
    {"Selu", 6, in_full_precision<selu>},
    {"Shrink", 9, import_shrink},
    {"Sigmoid", 1, [](Call& call) -> Outputs { return sigmoid(call.input(0)); }},
    {"Softmax", 1, along_axis<softmax>},
    {"Softplus", 1, [](Call& call) -> Outputs { return softplus(call.input(0)); }},
    {"Softsign", 1, in_full_precision<softsign>},
    {"Swish", 24, in_full_precision<swish>},
    {"ThresholdedRelu", 10, import_thresholded_relu},
};

}  // namespace

Operators activation_operators() { return activation_rows; }

}  // namespace vkc::onnx

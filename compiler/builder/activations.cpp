#include <numbers>

#include "builder/arguments.h"

namespace vkc {
namespace {

/// A formula of several steps, which on float16 are taken in float32.
template <class Formula>
Value in_full_precision(std::string_view name, const Value& input, const Formula& formula) {
  const NamedCall call(input, name);
  return cast(formula(widened(input)), input.dtype());
}

Value exponential_below_zero(const Value& x, double alpha) { return where(x < 0, (exp(x) - 1) * alpha, x); }

}  // namespace

Value relu(const Value& x) { return maximum(x, 0); }
Value thresholded_relu(const Value& x, double threshold) { return where(x > threshold, x, 0); }

Value shrink(const Value& x, double limit, double bias) {
  const Value real = is_float(x.dtype()) ? x : cast(x, f64);
  return cast(where(real < -limit, real + bias, where(real > limit, real - bias, 0)), x.dtype());
}

Value elu(const Value& x, double alpha) {
  return in_full_precision("elu", x, [&](const Value& y) { return exponential_below_zero(y, alpha); });
}

Value celu(const Value& x, double alpha) {
  return in_full_precision("celu", x,
                           [&](const Value& y) { return where(y < 0, (exp(y / alpha) - 1) * alpha, y); });
}

Value selu(const Value& x, double alpha, double gamma) {
  return in_full_precision("selu", x,
                           [&](const Value& y) { return exponential_below_zero(y, alpha) * gamma; });
}

Value gelu(const Value& x) {
  return in_full_precision("gelu", x,
                           [](const Value& y) { return (erf(y * (1 / std::numbers::sqrt2)) + 1) * 0.5 * y; });
}

Value gelu_tanh(const Value& x) {
  // (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel where u is far below zero.
  return in_full_precision("gelu_tanh", x, [](const Value& y) {
    return sigmoid((y * y * 0.044715 + 1) * y * (2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi)) * y;
  });
}

Value softsign(const Value& x) {
  return in_full_precision("softsign", x, [](const Value& y) { return y / (abs(y) + 1); });
}

Value mish(const Value& x) {
  return in_full_precision("mish", x, [](const Value& y) { return tanh(softplus(y)) * y; });
}

Value swish(const Value& x, double alpha) {
  return in_full_precision("swish", x,
                           [&](const Value& y) { return sigmoid(alpha == 1 ? y : y * alpha) * y; });
}

Value hard_sigmoid(const Value& x, double alpha, double beta) {
  const NamedCall call(x, "hard_sigmoid");
  return clip(x * alpha + beta, 0, 1);
}

Value hard_swish(const Value& x) {
  const NamedCall call(x, "hard_swish");
  return hard_sigmoid(x, 1.0 / 6, 0.5) * x;
}

}  // namespace vkc

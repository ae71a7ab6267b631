// Activation functions, as ONNX defines them. Those of several steps take them in float32 for float16.
#pragma once

#include "vkc/functions/elementwise.h"

#pragma GCC visibility push(default)
namespace vkc {

Value relu(const Value& x);
/// x * slope where x is negative, and x elsewhere. With a number for the slope, this is a leaky ReLU.
Value prelu(const Value& x, const Operand& slope);
/// x where it is above the threshold, and 0 elsewhere.
Value thresholded_relu(const Value& x, double threshold = 1);
/// 0 from -limit to limit; elsewhere x, moved toward zero by `bias`.
Value shrink(const Value& x, double limit = 0.5, double bias = 0);

Value elu(const Value& x, double alpha = 1);
Value celu(const Value& x, double alpha = 1);
Value selu(const Value& x, double alpha = 1.6732632423543772, double gamma = 1.0507009873554805);
Value gelu(const Value& x);
/// The approximation of gelu() by a tanh.
Value gelu_tanh(const Value& x);
Value softplus(const Value& x);
Value softsign(const Value& x);
Value mish(const Value& x);

Value sigmoid(const Value& x);
/// x * sigmoid(alpha * x), also known as SiLU.
Value swish(const Value& x, double alpha = 1);
/// clip(alpha * x + beta, 0, 1).
Value hard_sigmoid(const Value& x, double alpha = 0.2, double beta = 0.5);
Value hard_swish(const Value& x);

}  // namespace vkc
#pragma GCC visibility pop

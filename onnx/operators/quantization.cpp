// Quantised operators. Their integer sums are exact, as ONNX defines them.
#include "operators/table.h"
#include "operators/window_attributes.h"

namespace vkc::onnx {
namespace {

/// A scale or zero point that is per tensor, or runs along `axis` of `x`.
Value along(const Value& parameter, const Value& x, int64_t axis) {
  if (element_count(parameter.dims()) == 1) return reshape(parameter, {});
  if (parameter.rank() != 1) return parameter;
  const Result<int64_t> resolved = resolve_axis(axis, x.rank());
  return resolved ? aligned_at(parameter, *resolved, x.rank()) : fail(x, resolved.status());
}

/// The same by the node's attributes, which may also give each block of the axis its own.
Value spread(Call& call, const Value& parameter, const Value& x) {
  const int64_t axis = call.integer("axis", 1);
  const int64_t block = call.integer("block_size", 0);
  if (block <= 0 || parameter.rank() == 0) return along(parameter, x, axis);
  return take(parameter, arange(call.builder(), x.dim(axis)) / block, axis);
}

Value quantize(const Value& steps, const std::optional<Value>& zero_point, DType dtype) {
  const Value whole = round(cast(steps, f32));
  return saturated(zero_point ? whole + cast(*zero_point, f32) : whole, dtype);
}

Outputs import_quantize_linear(Call& call) {
  // This concerns only the 8-bit floats.
  call.ignore("saturate");
  const Value x = call.input(0);
  const Value scale = spread(call, call.input(1), x);
  std::optional<Value> zero_point = call.optional_input(2);
  if (zero_point) zero_point = spread(call, *zero_point, x);
  const DType precision = call.dtype("precision", is_float(scale.dtype()) ? scale.dtype() : f32);
  const DType dtype = call.dtype("output_dtype", zero_point ? zero_point->dtype() : u8);
  return quantize(cast(x, precision) / cast(scale, precision), zero_point, dtype);
}

Outputs import_dequantize_linear(Call& call) {
  const Value x = call.input(0);
  const Value scale = spread(call, call.input(1), x);
  Value steps = cast(x, f32);
  if (const std::optional<Value> zero_point = call.optional_input(2)) {
    steps = steps - cast(spread(call, *zero_point, x), f32);
  }
  return cast(steps * widened(scale), call.dtype("output_dtype", scale.dtype()));
}

Outputs import_dynamic_quantize_linear(Call& call) {
  const Value x = call.input(0);
  const Axes all = axis_range(0, x.rank());
  const Value lowest = minimum(amin(x, all), 0);
  const Value range = relu(amax(x, all)) - lowest;
  const Value scale = where(equal(range, 0), 1, range / 255);
  const Value zero_point = quantize(-lowest / scale, std::nullopt, u8);
  return {quantize(x / scale, zero_point, u8), scale, zero_point};
}

/// An 8-bit input less its zero point, which may run along `axis`.
Value centred(Call& call, size_t index, size_t zero_point_index, int64_t axis, DType dtype) {
  const Value x = call.input(index);
  if (x.dtype() != u8 && x.dtype() != i8) {
    return fail(x, invalid("expected int8 or uint8 for input {}, found {}", index, name_of(x.dtype())));
  }
  const std::optional<Value> zero_point = call.optional_input(zero_point_index);
  return zero_point ? cast(x, dtype) - cast(along(*zero_point, x, axis), dtype) : cast(x, dtype);
}

/// float32 holds whole numbers exactly up to 2^24.
constexpr int64_t exact_in_float = int64_t{1} << 24;
constexpr int64_t largest_centred = 255;

bool sums_stay_exact(const Value& weights) {
  const std::optional<Tensor> largest =
      amax(sum(abs(weights), axis_range(1, weights.rank())), {0}).constant();
  return largest && largest->values<float>()[0] * largest_centred < exact_in_float;
}

/// The int32 convolution of centred 8-bit values, on the float kernels. Where a sum could pass what float32
/// holds exactly, the weights are split into digits that are small enough, with a convolution for each.
Result<Value> exact_conv(Call& call, const Value& x, const Value& weights) {
  VKC_ASSIGN(const ConvOptions options, read_conv(call, x, weights));
  if (sums_stay_exact(weights)) return cast(conv(x, weights, options), i32);
  const Dim taps = element_count(dims_between(weights, 1, weights.rank()));
  int64_t base = largest_centred + 1;
  while (base > 1 && !provably_less_equal(taps * largest_centred * (base - 1), exact_in_float)) base /= 2;
  if (base == 1) {
    return unsupported("weights of shape {} have too many taps to sum exactly; use the float model",
                       to_string(weights.dims()));
  }
  Value total = call.builder().scalar(0, i32);
  for (int64_t unit = 1; unit <= largest_centred; unit *= base) {
    const Value digit = fmod(cast(weights, i32) / unit, base);
    total = total + cast(conv(x, cast(digit, f32), options), i32) * unit;
  }
  return total;
}

Outputs import_conv_integer(Call& call) {
  const Value x = centred(call, 0, 2, 1, f32);
  VKC_ASSIGN(Value sums, exact_conv(call, x, centred(call, 1, 3, 0, f32)));
  return sums;
}

/// The result of a QLinear operator, from its sums and the product of its operands' scales.
Value requantize(Call& call, const Value& sums, const Value& scale) {
  const Value zero_point = call.input(7);
  const Value factor = cast(scale, f32) / cast(call.input(6), f32);
  return quantize(cast(sums, f32) * factor, zero_point, zero_point.dtype());
}

Outputs import_qlinear_conv(Call& call) {
  const Value x = centred(call, 0, 2, 1, f32);
  VKC_ASSIGN(Value sums, exact_conv(call, x, centred(call, 3, 5, 0, f32)));
  if (const std::optional<Value> bias = call.optional_input(8)) sums = sums + along(*bias, sums, 1);
  return requantize(call, sums, call.input(1) * along(call.input(4), sums, 1));
}

Outputs import_matmul_integer(Call& call) {
  const Value a = centred(call, 0, 2, -2, i32);
  return matmul(a, centred(call, 1, 3, -1, i32));
}

Outputs import_qlinear_matmul(Call& call) {
  const Value a = centred(call, 0, 2, -2, i32);
  const Value sums = matmul(a, centred(call, 3, 5, -1, i32));
  return requantize(call, sums, widened(along(call.input(1), a, -2)) * widened(call.input(4)));
}

constexpr std::string_view tap_limit = "Up to 65,793 weights for each output channel.";

constexpr Operator quantization_rows[] = {
    {"ConvInteger", 10, import_conv_integer, tap_limit},
    {"DequantizeLinear", 10, import_dequantize_linear},
    {"DynamicQuantizeLinear", 11, import_dynamic_quantize_linear},
    {"MatMulInteger", 10, import_matmul_integer},
    {"QLinearConv", 10, import_qlinear_conv, tap_limit},
    {"QLinearMatMul", 10, import_qlinear_matmul},
    {"QuantizeLinear", 10, import_quantize_linear},
};

}  // namespace

Operators quantization_operators() { return quantization_rows; }

}  // namespace vkc::onnx

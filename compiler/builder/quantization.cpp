#include "builder/arguments.h"

namespace vkc {
namespace {

/// A scale or zero point that is per tensor, or runs along `axis` of `x`.
Value along(const Value& parameter, const Value& x, int64_t axis) {
  if (element_count(parameter.dims()) == 1) return reshape(parameter, {});
  if (parameter.rank() != 1) return parameter;
  const Result<int64_t> resolved = resolve_axis(axis, x.rank());
  return resolved ? aligned_at(parameter, *resolved, x.rank()) : fail(x, resolved.status());
}

/// The same where each block of the axis may have its own.
Value spread(const Value& parameter, const Value& x, const QuantizeOptions& options) {
  if (options.block_size <= 0 || parameter.rank() == 0) return along(parameter, x, options.axis);
  const Value blocks = arange(Builder::of(x), x.dim(options.axis)) / static_cast<double>(options.block_size);
  return take(parameter, blocks, options.axis);
}

Value to_integers(const Value& steps, const std::optional<Value>& zero_point,
                  std::optional<DType> dtype = {}) {
  const Value whole = round(cast(steps, f32));
  if (!zero_point) return saturated(whole, dtype.value_or(u8));
  return saturated(whole + cast(*zero_point, f32), dtype.value_or(zero_point->dtype()));
}

/// 8-bit values less their zero point, which may run along `axis`.
Value centred(const Value& x, const std::optional<Value>& zero_point, int64_t axis, DType dtype) {
  if (x.dtype() != u8 && x.dtype() != i8)
    return fail(x, invalid("expected int8 or uint8, found {}", name_of(x.dtype())));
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
Result<Value> exact_conv(const Value& x, const Value& weights, const ConvOptions& options) {
  if (sums_stay_exact(weights)) return cast(conv(x, weights, options), i32);
  const Dim taps = element_count(dims_between(weights, 1, weights.rank()));
  int64_t base = largest_centred + 1;
  while (base > 1 && !provably_less_equal(taps * largest_centred * (base - 1), exact_in_float)) base /= 2;
  if (base == 1) {
    return unsupported("weights of shape {} have too many taps to sum exactly; use the float model",
                       to_string(weights.dims()));
  }
  Value total = Builder::of(x).scalar(0, i32);
  for (int64_t unit = 1; unit <= largest_centred; unit *= base) {
    const Value digit = fmod(cast(weights, i32) / unit, base);
    total = total + cast(conv(x, cast(digit, f32), options), i32) * unit;
  }
  return total;
}

/// From sums and the product of their operands' scales.
Value requantize(const Value& sums, const Value& scale, const Scaling& result) {
  return to_integers(cast(sums, f32) * (cast(scale, f32) / cast(result.scale, f32)), result.zero_point);
}

}  // namespace

Value quantize(const Value& x, const Scaling& scaling, const QuantizeOptions& options) {
  const NamedCall call(x, "quantize");
  const Value scale = spread(scaling.scale, x, options);
  const DType precision = is_float(scale.dtype()) ? scale.dtype() : f32;
  std::optional<Value> zero_point = scaling.zero_point;
  if (zero_point) zero_point = spread(*zero_point, x, options);
  return to_integers(cast(x, precision) / cast(scale, precision), zero_point, options.dtype);
}

Value dequantize(const Value& x, const Scaling& scaling, const QuantizeOptions& options) {
  const NamedCall call(x, "dequantize");
  const Value scale = spread(scaling.scale, x, options);
  Value steps = cast(x, f32);
  if (scaling.zero_point) steps -= cast(spread(*scaling.zero_point, x, options), f32);
  return cast(steps * widened(scale), options.dtype.value_or(scale.dtype()));
}

Quantized quantize_dynamically(const Value& x) {
  const NamedCall call(x, "quantize_dynamically");
  const Axes axes = axis_range(0, x.rank());
  const Value lowest = minimum(amin(x, axes), 0);
  const Value range = relu(amax(x, axes)) - lowest;
  const Value scale = where(equal(range, 0), 1, range / 255);
  const Value zero_point = to_integers(-lowest / scale, std::nullopt);
  return {to_integers(x / scale, zero_point), {scale, zero_point}};
}

Value integer_conv(const Value& x, const Value& weights, const ZeroPoints& zero_points,
                   const ConvOptions& options) {
  const NamedCall call(x, "integer_conv");
  const Value data = centred(x, zero_points.first, 1, f32);
  VKC_ASSIGN_OR_FAIL(
      x, const Value sums,
      exact_conv(data, centred(weights, zero_points.second, 0, f32), {options.window, options.groups}));
  return options.bias ? sums + along(*options.bias, sums, 1) : sums;
}

Value integer_matmul(const Value& a, const Value& b, const ZeroPoints& zero_points) {
  const NamedCall call(a, "integer_matmul");
  const Value left = centred(a, zero_points.first, -2, i32);
  return matmul(left, centred(b, zero_points.second, -1, i32));
}

Value quantized_conv(const Quantized& x, const Quantized& weights, const Scaling& result,
                     const ConvOptions& options) {
  const NamedCall call(x.values, "quantized_conv");
  const Value sums =
      integer_conv(x.values, weights.values, {x.scaling.zero_point, weights.scaling.zero_point}, options);
  return requantize(sums, x.scaling.scale * along(weights.scaling.scale, sums, 1), result);
}

Value quantized_matmul(const Quantized& a, const Quantized& b, const Scaling& result) {
  const NamedCall call(a.values, "quantized_matmul");
  const Value sums = integer_matmul(a.values, b.values, {a.scaling.zero_point, b.scaling.zero_point});
  return requantize(sums, widened(along(a.scaling.scale, a.values, -2)) * widened(b.scaling.scale), result);
}

}  // namespace vkc

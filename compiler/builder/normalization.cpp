#include "builder/arguments.h"

namespace vkc {
namespace {

Value mean_square(const Value& x, const Axes& axes) { return mean(x * x, axes, true); }

Value per_channel(const Value& parameter, const Value& x) {
  return aligned_at(cast(parameter, x.dtype()), 1, x.rank());
}

Value scale_channels(const Value& x, const Value& scale, const Value& bias) {
  return x * per_channel(scale, x) + per_channel(bias, x);
}

}  // namespace

StandardizeResult standardize(const Value& x, const Axes& axes, double epsilon) {
  const NamedCall call(x, "standardize");
  // Centres first: the mean of squares less the squared mean cancels when the mean is large.
  const Value wide = widened(x);
  const Value centre = mean(wide, axes, true);
  const Value centred = wide - centre;
  const Value inverse_deviation = 1 / sqrt(mean_square(centred, axes) + epsilon);
  return {centred * inverse_deviation, centre, inverse_deviation};
}

Value batch_norm(const Value& x, const Value& scale, const Value& bias, const Value& mean,
                 const Value& variance, double epsilon) {
  const NamedCall call(x, "batch_norm");
  const DType dtype = x.dtype() == f64 ? f64 : f32;
  const Value factor = cast(scale, dtype) / sqrt(cast(variance, dtype) + epsilon);
  return scale_channels(x, factor, cast(bias, dtype) - cast(mean, dtype) * factor);
}

Value instance_norm(const Value& x, const Value& scale, const Value& bias, double epsilon) {
  const NamedCall call(x, "instance_norm");
  const Value y = standardize(x, axis_range(2, x.rank()), epsilon).values;
  return cast(scale_channels(y, scale, bias), x.dtype());
}

Value group_norm(const Value& x, int64_t groups, const Value& scale, const Value& bias, double epsilon) {
  const NamedCall call(x, "group_norm");
  if (groups < 1) return fail(x, invalid("expected at least one group, found {}", groups));
  const Dim group_size = floor_div(x.dim(1), groups) * element_count(dims_between(x, 2, x.rank()));
  const Value y = standardize(reshape(x, {x.dim(0), groups, group_size}), {2}, epsilon).values;
  const bool is_per_group = scale.dims() == Dims{groups};
  const Value scaled = scale_channels(is_per_group ? y : reshape(y, x.dims()), scale, bias);
  return cast(reshape(scaled, x.dims()), x.dtype());
}

Value layer_norm(const Value& x, int64_t axis, const Value& scale, const std::optional<Value>& bias,
                 double epsilon) {
  const NamedCall call(x, "layer_norm");
  VKC_ASSIGN_OR_FAIL(x, axis, resolve_axis(axis, x.rank()));
  const Value y = cast(standardize(x, axis_range(axis, x.rank()), epsilon).values, scale.dtype()) * scale;
  return bias ? y + *bias : y;
}

Value rms_norm(const Value& x, int64_t axis, const Value& scale, double epsilon) {
  const NamedCall call(x, "rms_norm");
  VKC_ASSIGN_OR_FAIL(x, axis, resolve_axis(axis, x.rank()));
  const Value wide = widened(x);
  return cast(wide / sqrt(mean_square(wide, axis_range(axis, x.rank())) + epsilon), scale.dtype()) * scale;
}

Value mean_variance_norm(const Value& x, const Axes& axes) {
  const NamedCall call(x, "mean_variance_norm");
  const Value wide = widened(x);
  const Value centred = wide - mean(wide, axes, true);
  return cast(centred / (sqrt(mean_square(centred, axes)) + 1e-9), x.dtype());
}

Value lp_normalize(const Value& x, double p, int64_t axis) {
  const NamedCall call(x, "lp_normalize");
  const Value wide = widened(x);
  const Value length = norm(wide, p, {axis}, true);
  return cast(wide / where(equal(length, 0), 1, length), x.dtype());
}

Value local_response_norm(const Value& x, int64_t size, const LocalResponseOptions& options) {
  const NamedCall call(x, "local_response_norm");
  if (size < 1) return fail(x, invalid("expected a positive size, found {}", size));
  const Value wide = widened(x);
  const Value columns =
      reshape(wide * wide, {x.dim(0), 1, x.dim(1), element_count(dims_between(x, 2, x.rank()))});
  const WindowOptions window = {.pads_begin = {(size - 1) / 2, 0}, .pads_end = {size / 2, 0}};
  const Value energy =
      reshape(average_pool(columns, {size, 1}, {.window = window, .count_pads = true}), x.dims());
  return cast(wide / pow(energy * options.alpha + options.bias, options.beta), x.dtype());
}

}  // namespace vkc

#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Statistics are always taken in at least float32, which is the default of `stash_type`.
Value stashed_input(Call& call) {
  const Value x = widened(call.input(0));
  return call.integer("stash_type", 1) == 11 ? cast(x, f64) : x;
}

double epsilon(Call& call) { return call.real("epsilon", 1e-5F); }

Value mean_square(const Value& x, const Axes& axes) { return mean(x * x, axes, true); }

struct Standardized {
  Value values, mean, inverse_deviation;
};

/// Centres first: the mean of squares less the squared mean cancels when the mean is large.
Standardized standardize(const Value& x, const Axes& axes, double epsilon) {
  const Value centre = mean(x, axes, true);
  const Value centred = x - centre;
  const Value inverse_deviation = 1 / sqrt(mean_square(centred, axes) + epsilon);
  return {centred * inverse_deviation, centre, inverse_deviation};
}

/// `x` times input 1 plus input 2, which run along its channels.
Value scale_channels(Call& call, const Value& x) {
  const auto parameter = [&](size_t index) {
    return aligned_at(cast(call.input(index), x.dtype()), 1, x.rank());
  };
  return x * parameter(1) + parameter(2);
}

Outputs import_batch_normalization(Call& call) {
  if (call.opset() < 7 ? !call.flag("is_test") : call.flag("training_mode")) {
    return unsupported("training mode is not supported; export the model for inference");
  }
  call.ignore("momentum");
  // The shape of the parameters says the same.
  if (call.opset() < 9) call.ignore("spatial");
  const Value x = call.input(0);
  const auto parameter = [&](size_t index) { return cast(call.input(index), x.dtype() == f64 ? f64 : f32); };
  const auto per_channel = [&](const Value& value) {
    return aligned_at(cast(value, x.dtype()), 1, x.rank());
  };
  const Value scale = parameter(1) / sqrt(parameter(4) + epsilon(call));
  return x * per_channel(scale) + per_channel(parameter(2) - parameter(3) * scale);
}

Outputs import_instance_normalization(Call& call) {
  const Value x = widened(call.input(0));
  const Value y = standardize(x, axis_range(2, x.rank()), epsilon(call)).values;
  return cast(scale_channels(call, y), call.input(0).dtype());
}

Outputs import_group_normalization(Call& call) {
  const Value x = stashed_input(call);
  const auto groups = call.required<int64_t>("num_groups");
  if (groups < 1) return invalid("expected at least one group, found {}", groups);
  const Dim group_size = floor_div(x.dim(1), groups) * element_count(dims_between(x, 2, x.rank()));
  const Value y = standardize(reshape(x, {x.dim(0), groups, group_size}), {2}, epsilon(call)).values;
  // Scale and bias were per group until opset 21.
  const Value scaled = scale_channels(call, call.opset() < 21 ? y : reshape(y, x.dims()));
  return cast(reshape(scaled, x.dims()), call.input(0).dtype());
}

Axes trailing_axes(Call& call, const Value& x) {
  return axis_range(call.axis("axis", -1, x.rank()), x.rank());
}

Outputs import_layer_normalization(Call& call) {
  const Value x = stashed_input(call);
  const Standardized standardized = standardize(x, trailing_axes(call, x), epsilon(call));
  Value y = cast(standardized.values, call.input(0).dtype()) * call.input(1);
  if (const std::optional<Value> bias = call.optional_input(2)) y = y + *bias;
  if (!call.wants_output(1) && !call.wants_output(2)) return y;
  const DType stash = call.dtype("stash_type", f32);
  return {y, cast(standardized.mean, stash), cast(standardized.inverse_deviation, stash)};
}

Outputs import_rms_normalization(Call& call) {
  const Value x = stashed_input(call);
  const Value scale = call.input(1);
  return cast(x / sqrt(mean_square(x, trailing_axes(call, x)) + epsilon(call)), scale.dtype()) * scale;
}

Outputs import_mean_variance_normalization(Call& call) {
  const Value x = widened(call.input(0));
  const Axes axes = call.attribute<Ints>("axes").value_or(Axes{0, 2, 3});
  const Value centred = x - mean(x, axes, true);
  return cast(centred / (sqrt(mean_square(centred, axes)) + 1e-9), call.input(0).dtype());
}

Outputs import_lp_normalization(Call& call) {
  const Value x = widened(call.input(0));
  const Axes axes = {call.integer("axis", -1)};
  const int64_t p = call.integer("p", 2);
  if (p != 1 && p != 2) return invalid("expected p of 1 or 2, found {}", p);
  const Value norm = p == 1 ? sum(abs(x), axes, true) : sqrt(sum(x * x, axes, true));
  return cast(x / where(equal(norm, 0), 1, norm), call.input(0).dtype());
}

Outputs import_lrn(Call& call) {
  const Value x = widened(call.input(0));
  const auto size = call.required<int64_t>("size");
  if (size < 1) return invalid("expected a positive size, found {}", size);
  const Value columns = reshape(x * x, {x.dim(0), 1, x.dim(1), element_count(dims_between(x, 2, x.rank()))});
  const WindowOptions window = {.pads_begin = {(size - 1) / 2, 0}, .pads_end = {size / 2, 0}};
  const Value energy =
      reshape(average_pool(columns, {size, 1}, {.window = window, .count_pads = true}), x.dims());
  const Value damping =
      pow(energy * call.real("alpha", 1e-4) + call.real("bias", 1), call.real("beta", 0.75));
  return cast(x / damping, call.input(0).dtype());
}

constexpr Operator normalization_rows[] = {
    {"BatchNormalization", 1, import_batch_normalization, "Inference only."},
    {"GroupNormalization", 18, import_group_normalization},
    {"InstanceNormalization", 1, import_instance_normalization},
    {"LRN", 1, import_lrn},
    {"LayerNormalization", 17, import_layer_normalization},
    {"LpNormalization", 1, import_lp_normalization},
    {"MeanVarianceNormalization", 9, import_mean_variance_normalization},
    {"RMSNormalization", 23, import_rms_normalization},
};

}  // namespace

Operators normalization_operators() { return normalization_rows; }

}  // namespace vkc::onnx

#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Statistics are always taken in at least float32, which is the default of `stash_type`.
Value stashed_input(Call& call) {
  const Value x = widened(call.input(0));
  return call.integer("stash_type", 1) == 11 ? cast(x, f64) : x;
}

double epsilon(Call& call) { return call.real("epsilon", 1e-5F); }

Outputs import_batch_normalization(Call& call) {
  if (call.opset() < 7 ? !call.flag("is_test") : call.flag("training_mode")) {
    return unsupported("training mode is not supported; export the model for inference");
  }
  call.ignore("momentum");
  // The shape of the parameters says the same.
  if (call.opset() < 9) call.ignore("spatial");
  return batch_norm(call.input(0), call.input(1), call.input(2), call.input(3), call.input(4), epsilon(call));
}

Outputs import_instance_normalization(Call& call) {
  return instance_norm(call.input(0), call.input(1), call.input(2), epsilon(call));
}

Outputs import_group_normalization(Call& call) {
  const auto groups = call.required<int64_t>("num_groups");
  return cast(group_norm(stashed_input(call), groups, call.input(1), call.input(2), epsilon(call)),
              call.input(0).dtype());
}

Outputs import_layer_normalization(Call& call) {
  const Value x = stashed_input(call);
  const int64_t axis = call.axis("axis", -1, x.rank());
  Value y = layer_norm(x, axis, call.input(1), call.optional_input(2), epsilon(call));
  if (!call.wants_output(1) && !call.wants_output(2)) return y;
  const StandardizeResult statistics = standardize(x, axis_range(axis, x.rank()), epsilon(call));
  const DType stash = call.dtype("stash_type", f32);
  return {y, cast(statistics.mean, stash), cast(statistics.inverse_deviation, stash)};
}

Outputs import_rms_normalization(Call& call) {
  return rms_norm(stashed_input(call), call.integer("axis", -1), call.input(1), epsilon(call));
}

Outputs import_mean_variance_normalization(Call& call) {
  return mean_variance_norm(call.input(0), call.attribute<Ints>("axes").value_or(Axes{0, 2, 3}));
}

Outputs import_lp_normalization(Call& call) {
  const int64_t p = call.integer("p", 2);
  if (p != 1 && p != 2) return invalid("expected p of 1 or 2, found {}", p);
  return lp_normalize(call.input(0), static_cast<double>(p), call.integer("axis", -1));
}

Outputs import_lrn(Call& call) {
  return local_response_norm(call.input(0), call.required<int64_t>("size"),
                             {call.real("alpha", 1e-4), call.real("beta", 0.75), call.real("bias", 1)});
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

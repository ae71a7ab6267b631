#include "fused/fused.h"
#include "gpu/rows.h"
#include "gpu/tuning.h"
#include "reduce/rows.h"
#include "shaders/attention.h"
#include "shaders/standardize.h"

namespace vkc::op {
namespace {

constexpr int attention_group = 128;

/// As [image, head, row, column], with each row in whole vectors.
View heads_of(PlanBuilder& plan, View view) {
  while (view.shape.size() < 4) {
    view.shape.insert(view.shape.begin(), 1);
    view.strides.insert(view.strides.begin(), 0);
  }
  if (lies_in_vectors(view)) return view;
  View copied = plan.allocate(view.shape);
  copy(plan, view, copied);
  return copied;
}

shaders::Heads in_vectors(const View& view) {
  return {narrow(view.start / 4), narrow(view.strides[0] / 4), narrow(view.strides[1] / 4),
          narrow(view.strides[2] / 4)};
}

}  // namespace

bool Standardize::takes(const Shape& shape) {
  constexpr int64_t longest_row = 16384;
  return shape.back() % 4 == 0 && shape.back() <= longest_row && element_count(shape) > 0;
}

Status Standardize::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  RowCall rows(call);
  const Packed source = packed_of(plan, rows.call().input());
  const PackedResult result = rows.call().packed_result();
  const Extent& extent = source.extent;
  shaders::Standardize launch = {.push = {.source = source.planes(),
                                          .rows = narrow(extent.images),
                                          .slices = narrow(extent.slices()),
                                          .epsilon = static_cast<float>(epsilon)}};
  const int32_t team = team_size(plan.tuning(), extent.images, extent.channels, true);
  launch.bindings.source = source.resource;
  launch.constants.team_size = team;
  result.bind(plan, launch, result.upload_weights(plan));
  plan.dispatch(launch, extent.images * team);
  rows.finish();
  return {};
}

bool Attention::takes(const Shape& queries, const Shape& keys, const Shape& values) {
  // The scores of the keys, and a vector for each invocation, fill shared memory.
  constexpr int64_t most_keys = 1024 - attention_group;
  constexpr int64_t widest_row = 256;
  const auto same_heads = [&](const Shape& other) {
    return std::equal(queries.begin(), queries.end() - 2, other.begin());
  };
  const auto fits = [](int64_t row) { return row > 0 && row % 4 == 0 && row <= widest_row; };
  return queries.size() <= 4 && same_heads(keys) && same_heads(values) && fits(queries.back()) &&
         fits(values.back()) && keys.back() > 0 && keys.back() <= most_keys;
}

Result<Types> Attention::infer(TypeSpan inputs) {
  TensorType type = inputs[0];
  type.dims.back() = inputs[2].dims.back();
  return Types{type};
}

Status Attention::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  View turned = view_of(plan, call.input(1));
  for (Ints* list : {&turned.shape, &turned.strides}) std::iter_swap(list->end() - 2, list->end() - 1);
  const View queries = heads_of(plan, view_of(plan, call.input(0)));
  const View keys = heads_of(plan, turned);
  const View values = heads_of(plan, view_of(plan, call.input(2)));
  // With rows outside heads, since the heads are nearly always joined next.
  const Shape& shape = queries.shape;
  const View result =
      plan.allocate(Shape{shape[0], shape[2], shape[1], values.shape[3]}).transposed({0, 2, 1, 3});
  const shaders::Attention launch = {
      .bindings = {result.resource, queries.resource, keys.resource, values.resource},
      .constants = {.team_size = attention_group,
                    .keys = narrow(keys.shape[2]),
                    .key_vectors = narrow(shape[3] / 4),
                    .value_vectors = narrow(values.shape[3] / 4)},
      .push = {in_vectors(result), in_vectors(queries), in_vectors(keys), in_vectors(values),
               narrow(shape[0]), narrow(shape[1]), narrow(shape[2]), static_cast<float>(scale)}};
  const int64_t heads = shape[0] * shape[1];
  plan.dispatch_groups(launch, heads * div_up(shape[2], 4),
                       2 * heads * shape[2] * keys.shape[2] * (shape[3] + values.shape[3]), attention_group);
  GpuTensor product = tensor_of(call.output().dtype, result);
  call.output().view = reshaped_view_of(plan, product, call.output().shape);
  return {};
}

}  // namespace vkc::op

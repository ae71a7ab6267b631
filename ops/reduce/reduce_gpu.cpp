#include "core/elements.h"
#include "gpu/call.h"
#include "gpu/tuning.h"
#include "map/map_gpu.h"
#include "reduce/rows.h"
#include "shaders/reduce.h"
#include "shaders/reduce_planes.h"

namespace vkc {
namespace {

using Kind = op::Reduce::Kind;

/// Longer runs would lose precision, and would come near lavapipe's limit on loops.
constexpr int64_t most_per_invocation = 4096;

/// Each row of the result reduces `band_rows` rows of the source.
void reduce_bands(PlanBuilder& plan, const Packed& source, const PackedResult& result, Kind kind,
                  int64_t band_rows, float scale) {
  const Extent& extent = result.packed.extent;
  const int64_t bands = extent.images * extent.slices() * extent.height;
  shaders::ReducePlanes launch = {.push = {.source = source.planes(),
                                           .images = narrow(extent.images),
                                           .slices = narrow(extent.slices()),
                                           .band_rows = narrow(band_rows),
                                           .scale = scale}};
  launch.bindings.source = source.resource;
  launch.constants.team_size = team_size(plan.tuning(), bands, band_rows * source.extent.width, true);
  launch.constants.kind = kind_code(kind);
  result.bind(plan, launch, result.upload_weights(plan));
  plan.dispatch(launch, bands * launch.constants.team_size);
}

bool reduce_planes(GpuCall& call, Kind kind) {
  const std::optional<Packed>& packed = call.input().packed;
  // Statistics take the unrounded form, if there is one.
  if (!packed || (call.input().halves && call.input().view)) return false;
  Packed source = *packed;
  const Extent extent = source.extent;
  const Extent reduced = {extent.images, extent.channels, 1, 1};
  if (Extent::of(call.output().shape) != reduced ||
      std::max(extent.width, extent.height) > most_per_invocation)
    return false;

  // A second pass costs about as much as this many more loads in turn.
  constexpr int64_t most_while_idle = 24;
  const Tuning& tuning = call.plan.tuning();
  const int64_t planes = extent.images * extent.slices();
  const int64_t team = team_size(tuning, planes, extent.pixels(), true);
  const bool is_idle = team > 1 && planes * team < tuning.busy_invocations;
  const int64_t most = team * (is_idle ? most_while_idle : most_per_invocation);
  if (extent.pixels() > most && extent.height > 1) {
    const int64_t band_rows = std::max<int64_t>(most / 4 / extent.width, 1);
    source = call.plan.allocate(Extent{extent.images, extent.channels, div_up(extent.height, band_rows), 1});
    reduce_bands(call.plan, *packed, {source}, kind, band_rows, 1);
  }
  reduce_bands(call.plan, source, call.packed_result(), kind, source.extent.height,
               kind == Kind::mean ? 1.0F / static_cast<float>(extent.pixels()) : 1);
  return true;
}

}  // namespace

int32_t kind_code(Kind kind) {
  return kind == Kind::product ? 1 : kind == Kind::max ? 2 : kind == Kind::min ? 3 : 0;
}

View wrapped_to(PlanBuilder& plan, const View& words, DType dtype) {
  if (!is_integer(dtype)) return words;
  GpuTensor wrapped =
      apply_map(plan, {ScalarOp::cast, dtype}, {tensor_of(is_signed_integer(dtype) ? i32 : u32, words)});
  return view_of(plan, wrapped);
}

int32_t team_size(const Tuning& tuning, int64_t rows, int64_t length, bool contiguous) {
  constexpr int64_t least_per_member = 2;
  int32_t team = 1;
  while (team < std::min(tuning.max_team, tuning.group_size) && 2 * least_per_member * team <= length &&
         (contiguous || rows * team < tuning.busy_invocations)) {
    team *= 2;
  }
  return team;
}

RowPass::RowPass(const Tuning& tuning, const AxisSplit& rows)
    : split(rows), team(team_size(tuning, rows.outer * rows.inner, rows.length, rows.inner == 1)) {
  const bool busy = rows.outer * rows.inner * team >= tuning.busy_invocations;
  part_length = team * (busy ? most_per_invocation : most_per_invocation / 16);
  parts = div_up(rows.length, part_length);
}

View reduce_rows(PlanBuilder& plan, View source, AxisSplit split, Kind kind, DType dtype, float scale) {
  do {
    const RowPass pass(plan.tuning(), split);
    const View target = plan.allocate(Shape{split.outer, pass.parts, split.inner});
    const shaders::Reduce launch = {.constants = {.kind = kind_code(kind), .element = element_kind(dtype)},
                                    .push = {.scale = pass.parts == 1 ? scale : 1}};
    pass.dispatch(plan, launch, source, target);
    source = target;
    split = pass.result();
  } while (split.length > 1);
  return source;
}

Status op::Reduce::lower(GpuCall& call) const {
  if (reduce_planes(call, kind)) return {};
  PlanBuilder& plan = call.plan;
  GpuTensor& output = call.output();
  View view = contiguous_view_of(plan, call.input());
  Shape shape = view.shape;
  // Axes that are neighbours in memory go in one step, from the innermost.
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (shape[axis] == output.shape[axis]) continue;
    for (; axis > 0 && output.shape[axis - 1] == 1; --axis) shape[axis - 1] *= std::exchange(shape[axis], 1);
    const AxisSplit split = split_at(shape, axis);
    const float scale = kind == Kind::mean ? 1.0F / static_cast<float>(split.length) : 1;
    view = reduce_rows(plan, view, split, kind, output.dtype, scale);
    shape[axis] = 1;
  }

  if (kind == Kind::sum || kind == Kind::product) view = wrapped_to(plan, view, output.dtype);
  GpuTensor total = tensor_of(output.dtype, view);
  if (is_integer(output.dtype) && kind == Kind::mean) {
    // The sum is a whole word, whatever the type.
    total.dtype = is_signed_integer(output.dtype) ? i32 : u32;
    const int64_t count = element_count(call.input().shape) / element_count(output.shape);
    VKC_ASSIGN(const Tensor divisor, make_tensor(total.dtype, {}, Ints{count}));
    total = apply_map(plan, {ScalarOp::div}, {total, {.dtype = total.dtype, .constant = divisor}});
  }
  output.view = reshaped_view_of(plan, total, output.shape);
  return {};
}

}  // namespace vkc

#include "gather_elements/gather_elements.h"
#include "gpu/call.h"
#include "shaders/merge_runs.h"
#include "shaders/pick_best.h"
#include "shaders/sort_runs.h"
#include "top_k/sort.h"
#include "top_k/top_k.h"

namespace vkc {
namespace {

/// Rows that are sorted within each `run` of elements.
struct Runs {
  SortedRows sorted;
  int64_t rows, length, run;

  Runs(PlanBuilder& plan, int64_t row_count, int64_t row_length, int64_t run_length)
      : sorted{plan.allocate(Shape{row_count, row_length}), plan.allocate(Shape{row_count, row_length})},
        rows(row_count),
        length(row_length),
        run(run_length) {}

  shaders::SortedRuns layout() const {
    return {narrow(sorted.keys.start), narrow(sorted.positions.start), narrow(length), narrow(run)};
  }
};

Runs sort_runs(PlanBuilder& plan, const View& source, DType dtype, bool descending) {
  shaders::SortRuns launch = {.constants = {.descending = descending, .element = element_kind(dtype)}};
  Runs runs(plan, source.shape[0], source.shape[1], launch.constants.run);
  const auto& [keys, positions] = runs.sorted;
  launch.bindings = {.keys = keys.resource, .positions = positions.resource, .source = source.resource};
  launch.push = {.keys_start = narrow(keys.start),
                 .positions_start = narrow(positions.start),
                 .source_start = narrow(source.start),
                 .rows = narrow(runs.rows),
                 .elements = narrow(runs.length)};
  plan.dispatch(launch, runs.rows * div_up(runs.length, runs.run));
  return runs;
}

/// What comes after the first `kept` of any run is dropped, so a small `kept` halves the work of each pass.
Runs merge_runs(PlanBuilder& plan, const Runs& source, int64_t kept) {
  const int64_t pair = 2 * source.run;
  const int64_t run = std::min(pair, kept);
  Runs result(plan, source.rows, source.length / pair * run + std::min(source.length % pair, run), run);
  const shaders::MergeRuns launch = {
      .bindings = {.keys = result.sorted.keys.resource,
                   .positions = result.sorted.positions.resource,
                   .source_keys = source.sorted.keys.resource,
                   .source_positions = source.sorted.positions.resource},
      .push = {.result = result.layout(), .source = source.layout(), .rows = narrow(source.rows)}};
  plan.dispatch(launch, result.rows * div_up(result.length, run) * div_up(run, launch.constants.stretch));
  return result;
}

/// One dispatch, where sorting would take one for each doubling of the length. It goes over a row `k` times,
/// with barriers, so it is for the best few of a few long rows.
bool pick_best(const op::TopK& op, GpuCall& call) {
  constexpr int group = 128;
  const auto [outer, length, inner] = split_at(call.input().shape, op.axis);
  const int64_t k = op.k.value();
  if (k > 16 || outer * inner > 16 || length < 64 || k * div_up(length, group) > 1024) return false;
  const View source = reshaped_view_of(call.plan, call.input(), {outer, length, inner});
  const View values = allocate_view(call.plan, *call.outputs[0]);
  const View positions = allocate_view(call.plan, *call.outputs[1]);
  const shaders::PickBest launch = {
      .bindings = {.values = values.resource, .positions = positions.resource, .source = source.resource},
      .constants = {.descending = op.largest, .element = element_kind(call.input().dtype)},
      .push = {.values_start = narrow(values.start),
               .positions_start = narrow(positions.start),
               .source_start = narrow(source.start),
               .outer_stride = narrow(source.strides[0]),
               .element_stride = narrow(source.strides[1]),
               .inner_stride = narrow(source.strides[2]),
               .elements = narrow(length),
               .inner = narrow(inner),
               .places = narrow(k)}};
  call.plan.dispatch_groups(launch, outer * inner, 0, group);
  return true;
}

}  // namespace

SortedRows sort_rows(PlanBuilder& plan, const View& source, DType dtype, bool descending, int64_t kept) {
  Runs runs = sort_runs(plan, source, dtype, descending);
  while (runs.length > std::min(runs.run, kept)) runs = merge_runs(plan, runs, kept);
  return runs.sorted;
}

Status op::TopK::lower(GpuCall& call) const {
  if (pick_best(*this, call)) return {};
  PlanBuilder& plan = call.plan;
  GpuTensor& input = call.input();
  const auto [outer, length, inner] = split_at(input.shape, axis);
  const Ints axis_last = {0, 2, 1};
  GpuTensor lines =
      tensor_of(input.dtype, reshaped_view_of(plan, input, {outer, length, inner}).transposed(axis_last));
  contiguous_view_of(plan, lines);
  const View rows = reshaped_view_of(plan, lines, {outer * inner, length});
  GpuTensor best = tensor_of(i32, sort_rows(plan, rows, input.dtype, largest, k.value()).positions);
  best = tensor_of(i32, reshaped_view_of(plan, best, {outer, inner, k.value()}).transposed(axis_last));
  GpuTensor& positions = *call.outputs[1];
  positions.view = reshaped_view_of(plan, best, positions.shape);
  GpuCall picking = {.plan = plan, .inputs = {&input, &positions}, .outputs = {&call.output()}};
  return GatherElements{axis}.lower(picking);
}

}  // namespace vkc

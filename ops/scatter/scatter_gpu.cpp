#include <numeric>

#include "gpu/call.h"
#include "reduce/rows.h"
#include "scatter/scatter.h"
#include "shaders/scatter.h"
#include "top_k/sort.h"

namespace vkc::op {
namespace {

/// As unsigned words, so that negative indices are past the end too.
SortedRows sort_targets(PlanBuilder& plan, GpuTensor& indices) {
  const int64_t count = indices.shape[0];
  if (!indices.constant) {
    contiguous_view_of(plan, indices);
    return sort_rows(plan, reshaped_view_of(plan, indices, {1, count}), u32, false, count);
  }
  const GpuWords targets = plan.words_of(*indices.constant);
  Ints order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) { return targets[a] < targets[b]; });
  return {plan.upload({1, count}, permuted(targets, order)),
          plan.upload({1, count}, GpuWords(order.begin(), order.end()))};
}

Reduce::Kind reduction_of(Scatter::Kind kind) {
  if (kind == Scatter::Kind::product) return Reduce::Kind::product;
  if (kind == Scatter::Kind::max) return Reduce::Kind::max;
  return kind == Scatter::Kind::min ? Reduce::Kind::min : Reduce::Kind::sum;
}

}  // namespace

Status Scatter::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const View result = allocate_view(plan, call.output());
  copy(plan, call.input(0), result);
  const int64_t count = call.input(1).shape[0];
  if (count == 0) return {};

  const DType dtype = call.output().dtype;
  const SortedRows sorted = sort_targets(plan, call.input(1));
  const View updates = contiguous_view_of(plan, call.input(2));
  const auto [outer, length, inner] = split_at(result.shape, axis);
  shaders::Scatter launch = {.bindings = {.result = result.resource,
                                          .updates = updates.resource,
                                          .targets = sorted.keys.resource,
                                          .order = sorted.positions.resource},
                             .constants = {.replaces = kind == Kind::replace,
                                           .kind = kind_code(reduction_of(kind)),
                                           .element = element_kind(dtype)},
                             .push = {.result_start = narrow(result.start),
                                      .updates_start = narrow(updates.start),
                                      .targets_start = narrow(sorted.keys.start),
                                      .order_start = narrow(sorted.positions.start),
                                      .outer = narrow(outer),
                                      .result_length = narrow(length),
                                      .updates_length = narrow(count),
                                      .inner = narrow(inner)}};
  // All the updates of a dispatch may have one target, and then one invocation loops over them.
  const int64_t most = kind == Kind::replace ? count : std::min(count, plan.device().max_loop_iterations / 2);
  for (int64_t begin = 0; begin < count; begin += most) {
    const int64_t taken = std::min(most, count - begin);
    launch.push.begin = narrow(begin);
    launch.push.end = narrow(begin + taken);
    plan.dispatch(launch, outer * taken * div_up(inner, 4));
  }
  if (kind == Kind::sum || kind == Kind::product) call.output().view = wrapped_to(plan, result, dtype);
  return {};
}

}  // namespace vkc::op

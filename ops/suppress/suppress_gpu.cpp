#include "gpu/call.h"
#include "gpu/tuning.h"
#include "shaders/suppress.h"
#include "suppress/suppress.h"

namespace vkc::op {
namespace {

/// Keeps each dispatch short, however many boxes survive, and within lavapipe's limit.
constexpr int64_t iterations_per_dispatch = 60'000;

}  // namespace

Status Suppress::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const View boxes = contiguous_view_of(plan, call.input(0));
  const View candidates = contiguous_view_of(plan, call.input(1));
  const View limits = contiguous_view_of(plan, call.input(2));
  const int64_t rows = candidates.shape[0] * candidates.shape[1];
  const int64_t length = candidates.shape[2];
  const int64_t most = room.value();
  // Each row ends in its count, as there is no binding left for another buffer.
  const View kept = plan.allocate(Shape{candidates.shape[0], candidates.shape[1], most + 1});
  shaders::Suppress launch = {.bindings = {.kept = kept.resource,
                                           .boxes = boxes.resource,
                                           .candidates = candidates.resource,
                                           .limits = limits.resource},
                              .push = {.kept_start = narrow(kept.start),
                                       .boxes_start = narrow(boxes.start),
                                       .candidates_start = narrow(candidates.start),
                                       .limits_start = narrow(limits.start),
                                       .rows = narrow(rows),
                                       .classes = narrow(candidates.shape[1]),
                                       .box_count = narrow(length),
                                       .room = narrow(most)}};
  const int64_t batch = plan.tuning().group_size;
  const auto cost_at = [&](int64_t first) { return std::min(first, most) + 3 * batch; };
  int64_t end = 0;
  do {
    launch.push.first = narrow(end);
    int64_t iterations = 0;
    for (; end < length && (iterations == 0 || iterations + cost_at(end) <= iterations_per_dispatch);
         end += batch)
      iterations += cost_at(end);
    plan.need_loop_iterations(iterations + div_up(most, batch));
    launch.push.end = narrow(std::min(end, length));
    plan.dispatch_groups(launch, rows);
  } while (end < length && plan.status());
  call.outputs[0]->view = kept.sliced(2, 0, most);
  call.outputs[1]->view = kept.sliced(2, most, 1).reshaped(call.outputs[1]->shape);
  return {};
}

}  // namespace vkc::op

#include "detect/detect.h"
#include "gpu/call.h"
#include "shaders/pick_boxes.h"
#include "shaders/score_boxes.h"

namespace vkc::op {
namespace {

/// One workgroup does all the picking, so it is as large as every device allows.
constexpr int picking_group = 128;
/// Keeps each dispatch within lavapipe's limit, even if every candidate passes and none is suppressed.
constexpr int64_t scan_iterations = 60'000;

/// The entries of shaders/select/entries.glsl.
View score_candidates(const Detect& op, GpuCall& call) {
  PlanBuilder& plan = call.plan;
  const bool has_objectness = call.inputs.size() > Detect::objectness;
  const View scores = view_of(plan, call.input(Detect::scores));
  const View objectness = has_objectness ? view_of(plan, call.input(Detect::objectness)) : scores;
  const View threshold = view_of(plan, call.input(Detect::score_threshold));
  const int64_t rows = scores.shape[0];
  View entries = plan.allocate(Shape{3, rows});
  const shaders::ScoreBoxes launch = {.bindings = {.entries = entries.resource,
                                                   .scores = scores.resource,
                                                   .objectness = objectness.resource,
                                                   .threshold = threshold.resource},
                                      .push = {.entries_start = narrow(entries.start),
                                               .rows = narrow(rows),
                                               .scores_start = narrow(scores.start),
                                               .row_stride = narrow(scores.strides[0]),
                                               .class_stride = narrow(scores.strides[1]),
                                               .first_class = narrow(op.first_class),
                                               .classes = narrow(scores.shape[1]),
                                               .has_objectness = has_objectness ? 1 : 0,
                                               .objectness_start = narrow(objectness.start),
                                               .objectness_stride = narrow(objectness.strides[0]),
                                               .threshold_start = narrow(threshold.start)}};
  plan.need_loop_iterations(scores.shape[1]);
  plan.dispatch(launch, rows);
  return entries;
}

}  // namespace

Status Detect::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  if (call.input(boxes).is_empty()) {
    for (GpuTensor* output : call.outputs) {
      VKC_ASSIGN(output->constant, Tensor::zeros(output->dtype, output->shape));
    }
    return {};
  }
  const View entries = score_candidates(*this, call);
  const View corners = view_of(plan, call.input(boxes));
  const View threshold = view_of(plan, call.input(iou_threshold));
  // The outputs share a buffer, as there is one binding for them.
  const View found = plan.allocate(Shape{6 * room + 1});
  shaders::PickBoxes launch = {.bindings = {.found = found.resource,
                                            .entries = entries.resource,
                                            .boxes = corners.resource,
                                            .threshold = threshold.resource},
                               .push = {.entries_start = narrow(entries.start),
                                        .rows = narrow(corners.shape[0]),
                                        .found_start = narrow(found.start),
                                        .room = narrow(room),
                                        .boxes_start = narrow(corners.start),
                                        .row_stride = narrow(corners.strides[0]),
                                        .side_stride = narrow(corners.strides[1]),
                                        .centre_size = centre_size ? 1 : 0,
                                        .across_classes = across_classes ? 1 : 0,
                                        .threshold_start = narrow(threshold.start)}};
  const int64_t per_round = div_up(corners.shape[0], picking_group) + 2;
  const int64_t rounds = std::max<int64_t>(scan_iterations / per_round - 1, 1);
  plan.need_loop_iterations((std::min(rounds, room) + 1) * per_round + div_up(room, picking_group));
  for (int64_t first = 0; first < room; first += rounds) {
    launch.push.first = narrow(first);
    launch.push.end = narrow(std::min(first + rounds, room));
    plan.dispatch_groups(launch, 1, 0, picking_group);
  }
  int64_t start = 0;
  for (GpuTensor* output : call.outputs) {
    output->view = found.sliced(0, start, element_count(output->shape)).reshaped(output->shape);
    start += element_count(output->shape);
  }
  return {};
}

}  // namespace vkc::op

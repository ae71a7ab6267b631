#include "gpu/call.h"
#include "pad/pad.h"

namespace vkc::op {

Status Pad::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const Shape& inner = call.input().shape;
  const Shape& outer = call.output().shape;
  if (mode != Mode::constant) {
    View view = contiguous_view_of(plan, call.input());
    for (size_t axis = 0; axis < inner.size(); ++axis) {
      if (inner[axis] != outer[axis]) view = pick_positions(plan, view, axis, sources(axis, inner[axis]));
    }
    call.output().view = view;
    return {};
  }
  View result = allocate_view(plan, call.output());
  copy(plan, reshaped_view_of(plan, call.input(1), Shape(outer.size(), 1)).broadcast(outer), result);
  for (size_t axis = 0; axis < inner.size(); ++axis)
    result = result.sliced(axis, before[axis].value(), inner[axis]);
  copy(plan, call.input(), result);
  return {};
}

}  // namespace vkc::op

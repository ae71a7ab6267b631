#include "gpu/call.h"
#include "slice/slice.h"

namespace vkc::op {
namespace {

bool takes_whole_planes(const Slice& slice, const Shape& input) {
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (slice.steps[axis] != 1 || (axis != 1 && slice.sizes[axis] != input[axis])) return false;
  }
  return slice.starts[1].value() % 4 == 0;
}

}  // namespace

Status Slice::lower(GpuCall& call) const {
  GpuTensor& input = call.input();
  if (input.packed && takes_whole_planes(*this, input.shape)) {
    call.output().packed = input.packed->channel_range(starts[1].value(), sizes[1].value());
    if (!input.view) return {};
  }
  View view = view_of(call.plan, input);
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    view = view.sliced(axis, starts[axis].value(), sizes[axis].value(), steps[axis]);
  }
  call.output().view = view;
  return {};
}

}  // namespace vkc::op

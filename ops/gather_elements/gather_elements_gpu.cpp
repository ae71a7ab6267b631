#include "gather_elements/gather_elements.h"
#include "gpu/call.h"
#include "shaders/gather_elements.h"

namespace vkc::op {

Status GatherElements::lower(GpuCall& call) const {
  const View source = contiguous_view_of(call.plan, call.input(0));
  const View indices = contiguous_view_of(call.plan, call.input(1));
  const View result = allocate_view(call.plan, call.output());
  const auto [outer, length, inner] = split_at(source.shape, axis);
  const shaders::GatherElements launch = {
      .bindings = {result.resource, source.resource, indices.resource},
      .constants = {.signed_indices = is_signed_integer(call.input(1).dtype)},
      .push = {narrow(result.start), narrow(source.start), narrow(indices.start), narrow(outer),
               narrow(length), narrow(result.shape[axis]), narrow(inner)}};
  call.plan.dispatch(launch, element_count(result.shape));
  return {};
}

}  // namespace vkc::op

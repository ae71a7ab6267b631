#include "gather/gather.h"
#include "gpu/call.h"

namespace vkc::op {

Status Gather::lower(GpuCall& call) const {
  const View source = contiguous_view_of(call.plan, call.input(0));
  const View indices = contiguous_view_of(call.plan, call.input(1));
  gather(call.plan, source, split_at(source.shape, axis), indices, call.input(1).dtype,
         allocate_view(call.plan, call.output()));
  return {};
}

}  // namespace vkc::op

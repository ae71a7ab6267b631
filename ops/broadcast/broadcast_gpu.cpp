#include "broadcast/broadcast.h"
#include "gpu/call.h"

namespace vkc::op {

Status Broadcast::lower(GpuCall& call) const {
  call.output().view = view_of(call.plan, call.input()).broadcast(call.output().shape);
  return {};
}

}  // namespace vkc::op

#include "gpu/call.h"
#include "transpose/transpose.h"

namespace vkc::op {

Status Transpose::lower(GpuCall& call) const {
  if (call.input().is_only_packed()) {
    // Unpacking can write in any order, so it may as well leave the result contiguous.
    copy(call.plan, call.input(),
         allocate_view(call.plan, call.output()).transposed(inverse_permutation(order)));
  } else {
    call.output().view = view_of(call.plan, call.input()).transposed(order);
  }
  return {};
}

}  // namespace vkc::op

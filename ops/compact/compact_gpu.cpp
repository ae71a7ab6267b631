#include "compact/compact.h"
#include "cumulate/scan.h"
#include "gpu/call.h"
#include "shaders/compact.h"

namespace vkc::op {

Status Compact::lower(GpuCall& call) {
  const View sums = cumulate(call.plan, contiguous_view_of(call.plan, call.input()), i32, {});
  const View positions = allocate_view(call.plan, call.output());
  const int64_t length = sums.shape[0];
  const shaders::Compact launch = {.bindings = {.result = positions.resource, .sums = sums.resource},
                                   .push = {.result_start = narrow(positions.start),
                                            .sums_start = narrow(sums.start),
                                            .elements = narrow(length)}};
  call.plan.dispatch(launch, length);
  call.outputs[1]->view = View{sums.resource, sums.start + length - 1, {}, {}};
  return {};
}

}  // namespace vkc::op

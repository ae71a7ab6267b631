#include "gpu/call.h"
#include "random/random.h"
#include "shaders/random.h"

namespace vkc::op {

Status Random::lower(GpuCall& call) const {
  const View seed = view_of(call.plan, call.input());
  const View result = allocate_view(call.plan, call.output());
  const int64_t count = element_count(result.shape);
  shaders::Random launch = {
      .bindings = {.result = result.resource, .seed = seed.resource},
      .push = {
          .result_start = narrow(result.start), .seed_start = narrow(seed.start), .elements = narrow(count)}};
  launch.constants.is_normal = distribution == Distribution::normal;
  call.plan.dispatch(launch, div_up(count, 4));
  return {};
}

}  // namespace vkc::op

#include "gpu/call.h"
#include "reshape/reshape.h"

namespace vkc::op {

Status Reshape::lower(GpuCall& call) const {
  GpuTensor& input = call.input();
  GpuTensor& output = call.output();
  if (input.packed && Extent::describes(output.shape) && Extent::of(output.shape) == input.packed->extent) {
    output.packed = input.packed;
    if (!input.view) return {};
  }
  output.view = reshaped_view_of(call.plan, input, output.shape);
  return {};
}

}  // namespace vkc::op

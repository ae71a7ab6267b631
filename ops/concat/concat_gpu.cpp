#include "concat/concat.h"
#include "gpu/call.h"
#include "map/map_gpu.h"

namespace vkc::op {

bool Concat::joins_whole_planes(TypeSpan inputs) const {
  const auto aligned = [](const TensorType& type) { return type.dims[1].value() % 4 == 0; };
  return axis == 1 && is_float(inputs[0].dtype) && Extent::describes(to_shape(inputs[0].dims)) &&
         std::all_of(inputs.begin(), inputs.end() - 1, aligned);
}

Status Concat::lower(GpuCall& call) const {
  GpuTensor& output = call.output();
  Types types;
  bool packed = output.wanted_packed;
  for (const GpuTensor* input : call.inputs) {
    types.push_back({input->dtype, to_dims(input->shape)});
    packed |= input->is_only_packed();
  }
  packed = output.packed || (packed && joins_whole_planes(types));

  const View whole = packed ? View() : allocate_view(call.plan, output);
  int64_t first = 0;
  for (GpuTensor* input : call.inputs) {
    const int64_t size = input->shape[axis];
    if (size == 0) continue;
    if (packed) {
      copy(call.plan, *input, allocate_packed(call.plan, output).channel_range(first, size));
    } else {
      copy(call.plan, *input, whole.sliced(axis, first, size));
    }
    first += size;
  }
  return {};
}

}  // namespace vkc::op

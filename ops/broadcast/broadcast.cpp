#include "broadcast/broadcast.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Broadcast::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  const Dims& from = inputs[0].dims;
  const auto reaches = [](const Dim& size, const Dim& goal) { return size == 1 || !differ(size, goal); };
  if (!std::equal(from.begin(), from.end(), dims.begin(), dims.end(), reaches)) {
    return invalid("shape {} does not broadcast to {}: only sizes of 1 can grow", to_string(from),
                   to_string(dims));
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Broadcast::reference(TensorSpan inputs, TypeSpan /*outputs*/) const {
  return one_output(broadcast_to(inputs[0], to_shape(dims)));
}

}  // namespace vkc::op

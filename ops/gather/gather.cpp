#include "gather/gather.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Gather::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  VKC_TRY(check_axis(axis, inputs[0]));
  const TensorType& indices = inputs[1];
  if (!is_integer(indices.dtype)) return invalid("expected integer indices, found {}", to_string(indices));
  Dims dims = inputs[0].dims;
  dims.insert(dims.erase(dims.begin() + axis), indices.dims.begin(), indices.dims.end());
  if (inputs[0].dims[axis] == 0 && is_positive(element_count(dims))) {
    return invalid("axis {} of shape {} is empty, so indices {} have nothing to pick", axis,
                   to_string(inputs[0].dims), to_string(indices.dims));
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Gather::reference(TensorSpan inputs, TypeSpan outputs) const {
  const int64_t length = inputs[0].shape()[axis];
  Ints picks = to_ints(inputs[1]);
  for (int64_t& pick : picks) {
    if (pick < 0) pick = inputs[1].dtype() == u64 ? length : pick + length;
    pick = std::clamp<int64_t>(pick, 0, length - 1);
  }
  VKC_ASSIGN(const Tensor picked, pick_along(inputs[0], axis, picks));
  return one_output(picked.reshaped(to_shape(outputs[0].dims)));
}

}  // namespace vkc::op

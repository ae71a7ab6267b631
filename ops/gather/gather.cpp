#include "gather/gather.h"

#include "common/reference.h"
#include "common/shape_rules.h"
#include "gather/picks.h"

namespace vkc::op {

Status check_picks(TypeSpan inputs, int64_t axis, const Dims& dims) {
  const TensorType& indices = inputs[1];
  VKC_TRY(check_integer("indices", indices));
  if (inputs[0].dims[axis] != 0 || !is_positive(element_count(dims))) return {};
  return invalid("axis {} of shape {} is empty, so indices {} have nothing to pick", axis,
                 to_string(inputs[0].dims), to_string(indices.dims));
}

Ints picked_positions(const Tensor& indices, int64_t length) {
  Ints picks = to_ints(indices);
  for (int64_t& pick : picks) {
    if (pick < 0) pick = indices.dtype() == u64 ? length : pick + length;
    pick = std::clamp<int64_t>(pick, 0, length - 1);
  }
  return picks;
}

Result<Types> Gather::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  VKC_TRY(check_axis(axis, inputs[0]));
  Dims dims = inputs[0].dims;
  dims.insert(dims.erase(dims.begin() + axis), inputs[1].dims.begin(), inputs[1].dims.end());
  VKC_TRY(check_picks(inputs, axis, dims));
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Gather::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Ints picks = picked_positions(inputs[1], inputs[0].shape()[axis]);
  VKC_ASSIGN(const Tensor picked, pick_along(inputs[0], axis, picks));
  return one_output(picked.reshaped(to_shape(outputs[0].dims)));
}

}  // namespace vkc::op

#include "transpose/transpose.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Transpose::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_per_axis("order", order.size(), inputs[0]));
  for (int64_t axis = 0; axis < std::ssize(order); ++axis) {
    if (std::find(order.begin(), order.end(), axis) != order.end()) continue;
    return invalid("order: expected each axis of shape {} once, found {}", to_string(inputs[0].dims),
                   list_text(to_dims(order)));
  }
  return Types{{inputs[0].dtype, permuted(inputs[0].dims, order)}};
}

Result<Tensors> Transpose::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Ints strides = permuted(row_major_strides(inputs[0].shape()), order);
  return one_output(strided_copy(inputs[0], to_shape(outputs[0].dims), strides));
}

}  // namespace vkc::op

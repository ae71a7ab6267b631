#include "slice/slice.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Slice::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  const Dims& dims = inputs[0].dims;
  VKC_TRY(check_per_axis("starts", starts.size(), inputs[0]));
  VKC_TRY(check_per_axis("steps", steps.size(), inputs[0]));
  VKC_TRY(check_per_axis("sizes", sizes.size(), inputs[0]));
  VKC_TRY(check_range("steps", to_dims(steps), -max_elements));
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (steps[axis] == 0) return invalid("the step on axis {} is 0; use a positive or negative one", axis);
    if (!is_positive(sizes[axis])) continue;
    for (const Dim& end : {starts[axis], starts[axis] + (sizes[axis] - 1) * steps[axis]}) {
      if (!end.is_static() || (end.value() >= 0 && !is_positive(end + 1 - dims[axis]))) continue;
      return invalid("a slice of shape {} reads position {} on axis {}, which shape {} does not have",
                     to_string(sizes), end.value(), axis, to_string(dims));
    }
  }
  return Types{{inputs[0].dtype, sizes}};
}

Result<Tensors> Slice::reference(TensorSpan inputs, TypeSpan /*outputs*/) const {
  Ints strides = row_major_strides(inputs[0].shape());
  int64_t start = 0;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    start += starts[axis].value() * strides[axis];
    strides[axis] *= steps[axis];
  }
  return one_output(strided_copy(inputs[0], to_shape(sizes), strides, start));
}

}  // namespace vkc::op

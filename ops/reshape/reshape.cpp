#include "reshape/reshape.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Reshape::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_dims(dims));
  const Dim held = element_count(inputs[0].dims);
  const Dim wanted = element_count(dims);
  if (differ(held, wanted)) {
    return invalid("shape {} ({} elements) cannot become {} ({} elements)", to_string(inputs[0].dims),
                   held.value(), to_string(dims), wanted.value());
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Reshape::reference(TensorSpan inputs, TypeSpan /*outputs*/) const {
  return one_output(inputs[0].reshaped(to_shape(dims)));
}

}  // namespace vkc::op

#include "dim_value/dim_value.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> DimValue::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 0));
  return Types{{i64, {std::ssize(values)}}};
}

Result<Tensors> DimValue::reference(TensorSpan /*inputs*/, TypeSpan outputs) const {
  return one_output(outputs[0], to_shape(values));
}

}  // namespace vkc::op

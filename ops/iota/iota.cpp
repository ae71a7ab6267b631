#include "iota/iota.h"

#include <numeric>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Iota::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 0));
  if (dtype == boolean) return invalid("expected a type of numbers to count in, found bool");
  return Types{{dtype, {length}}};
}

Result<Tensors> Iota::reference(TensorSpan /*inputs*/, TypeSpan outputs) const {
  Ints values(length.value());
  std::iota(values.begin(), values.end(), int64_t{0});
  return one_output(outputs[0], values);
}

}  // namespace vkc::op

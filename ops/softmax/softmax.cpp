#include "softmax/softmax.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {

Result<Types> Softmax::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_float(inputs[0]));
  VKC_TRY(check_axis(axis, inputs[0]));
  return Types{inputs[0]};
}

Result<Tensors> Softmax::reference(TensorSpan inputs, TypeSpan outputs) const {
  const auto [outer, length, inner] = split_at(inputs[0].shape(), axis);
  Floats values = to_doubles(inputs[0]);
  for (int64_t line = 0; line < outer * inner; ++line) {
    double* first = &values[line / inner * length * inner + line % inner];
    double largest = -HUGE_VAL;
    for (int64_t i = 0; i < length; ++i) largest = max_keeping_nan(largest, first[i * inner]);
    double total = 0;
    for (int64_t i = 0; i < length; ++i) total += std::exp(first[i * inner] - largest);
    for (int64_t i = 0; i < length; ++i) {
      const double shifted = first[i * inner] - largest;
      first[i * inner] = logarithm ? shifted - std::log(total) : std::exp(shifted) / total;
    }
  }
  return one_output(outputs[0], values);
}

}  // namespace vkc::op

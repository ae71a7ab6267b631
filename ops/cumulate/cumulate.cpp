#include "cumulate/cumulate.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

template <class T, class Combine>
std::vector<T> cumulated(const Cumulate& op, std::vector<T> values, const AxisSplit& split, Combine combine) {
  const auto [outer, length, inner] = split;
  for (int64_t line = 0; line < outer * inner; ++line) {
    T* first = &values[line / inner * length * inner + line % inner];
    T total = op.kind == Cumulate::Kind::sum ? 0 : 1;
    for (int64_t i = 0; i < length; ++i) {
      T& value = first[(op.reverse ? length - 1 - i : i) * inner];
      const T before = std::exchange(total, combine(total, value));
      value = op.exclusive ? before : total;
    }
  }
  return values;
}

}  // namespace

Result<Types> Cumulate::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  VKC_TRY(check_axis(axis, inputs[0]));
  if (inputs[0].dtype == boolean)
    return invalid("expected numbers, found {}; cast it first", to_string(inputs[0]));
  return Types{inputs[0]};
}

Result<Tensors> Cumulate::reference(TensorSpan inputs, TypeSpan outputs) const {
  const AxisSplit split = split_at(inputs[0].shape(), axis);
  const bool adds = kind == Kind::sum;
  if (is_integer(inputs[0].dtype())) {
    return one_output(outputs[0],
                      cumulated(*this, to_ints(inputs[0]), split, adds ? wrapping_add : wrapping_multiply));
  }
  const auto combine = [&](double a, double b) { return adds ? a + b : a * b; };
  return one_output(outputs[0], cumulated(*this, to_doubles(inputs[0]), split, combine));
}

}  // namespace vkc::op

#include "reduce/reduce.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

using Kind = Reduce::Kind;

template <class T, class Combine>
std::vector<T> fold(const std::vector<T>& values, const Shape& from, const Shape& to, T identity,
                    Combine combine) {
  std::vector<T> result(element_count(to), identity);
  if (values.empty()) return result;
  const T* next = values.data();
  for_each_offset(from, broadcast_strides(to), 0,
                  [&](int64_t at) { result[at] = combine(result[at], *next++); });
  return result;
}

Floats reduce_floats(Kind kind, const Tensor& data, const Shape& shape, int64_t count) {
  const auto with = [&](double identity, auto combine) {
    return fold(to_doubles(data), data.shape(), shape, identity, combine);
  };
  if (kind == Kind::product) return with(1, std::multiplies());
  if (kind == Kind::max) return with(-HUGE_VAL, max_keeping_nan);
  if (kind == Kind::min) return with(HUGE_VAL, min_keeping_nan);
  Floats sums = with(0, std::plus());
  if (kind == Kind::mean && count > 0) {
    for (double& sum : sums) sum /= static_cast<double>(count);
  }
  return sums;
}

Ints reduce_integers(Kind kind, const Tensor& data, const Shape& shape, int64_t count) {
  const DType dtype = data.dtype();
  const auto with = [&](int64_t identity, auto combine) {
    return fold(to_ints(data), data.shape(), shape, identity, combine);
  };
  const bool is_signed = is_signed_integer(dtype);
  const auto highest = static_cast<int64_t>(UINT64_MAX >> (64 - 8 * size_of(dtype) + (is_signed ? 1 : 0)));
  if (kind == Kind::product) return with(1, wrapping_multiply);
  if (kind == Kind::max) {
    return with(is_signed ? ~highest : 0,
                [&](int64_t a, int64_t b) { return integer_less(dtype, a, b) ? b : a; });
  }
  if (kind == Kind::min) {
    return with(highest, [&](int64_t a, int64_t b) { return integer_less(dtype, a, b) ? a : b; });
  }
  Ints sums = with(0, wrapping_add);
  if (kind == Kind::mean) {
    for (int64_t& sum : sums) sum = integer_divide(dtype, sum, count);
  }
  return sums;
}

}  // namespace

Result<Types> Reduce::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  if (inputs[0].dtype == boolean && kind != Kind::max && kind != Kind::min) {
    return invalid("booleans have no {}; cast them to numbers first", kind_names[static_cast<size_t>(kind)]);
  }
  if (std::adjacent_find(axes.begin(), axes.end(), std::greater_equal()) != axes.end()) {
    return invalid("expected ascending axes without repeats, found {}", list_text(to_dims(axes)));
  }
  Dims dims = inputs[0].dims;
  for (const int64_t axis : axes) {
    VKC_TRY(check_axis(axis, inputs[0]));
    dims[axis] = 1;
  }
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> Reduce::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape shape = to_shape(outputs[0].dims);
  const int64_t count = inputs[0].size() / element_count(shape);
  if (is_float(outputs[0].dtype)) return one_output(outputs[0], reduce_floats(kind, inputs[0], shape, count));
  return one_output(outputs[0], reduce_integers(kind, inputs[0], shape, count));
}

}  // namespace vkc::op

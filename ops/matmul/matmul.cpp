#include "matmul/matmul.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

template <class T, class MultiplyAdd>
std::vector<T> multiply(TensorSpan inputs, const std::vector<T>& a, const std::vector<T>& b,
                        const Shape& shape, MultiplyAdd multiply_add) {
  const std::span batch = std::span(shape).first(shape.size() - 2);
  const auto matrix_starts = [&](const Tensor& input) {
    Ints starts;
    for_each_offset(batch, broadcast_strides(input.shape()), 0, [&](int64_t at) { starts.push_back(at); });
    return starts;
  };
  const Ints a_starts = matrix_starts(inputs[0]);
  const Ints b_starts = matrix_starts(inputs[1]);
  const int64_t rows = shape[batch.size()];
  const int64_t depth = inputs[0].shape().back();
  const int64_t columns = shape.back();
  std::vector<T> result(element_count(shape));
  for (int64_t matrix = 0; matrix < std::ssize(a_starts); ++matrix) {
    for (int64_t row = 0; row < rows; ++row) {
      T* sums = &result[(matrix * rows + row) * columns];
      for (int64_t k = 0; k < depth; ++k) {
        const T left = a[a_starts[matrix] + row * depth + k];
        const T* right = &b[b_starts[matrix] + k * columns];
        for (int64_t i = 0; i < columns; ++i) sums[i] = multiply_add(left, right[i], sums[i]);
      }
    }
  }
  return result;
}

}  // namespace

Result<Types> MatMul::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  VKC_TRY(check_same_dtype(inputs));
  VKC_TRY(check_same_rank(inputs));
  if (inputs[0].dtype == boolean) return invalid("expected numbers, found {}", to_string(inputs[0]));
  const Dims& a = inputs[0].dims;
  const Dims& b = inputs[1].dims;
  if (a.size() < 2 || differ(a.back(), b[b.size() - 2])) {
    return invalid("expected shapes [..., M, K] and [..., K, N], found {} and {}", to_string(a),
                   to_string(b));
  }
  VKC_ASSIGN(Dims dims, broadcast_dims(inputs, 2));
  dims.push_back(a[a.size() - 2]);
  dims.push_back(b.back());
  return Types{{inputs[0].dtype, dims}};
}

Result<Tensors> MatMul::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape shape = to_shape(outputs[0].dims);
  if (is_float(outputs[0].dtype)) {
    const auto step = [](double a, double b, double sum) { return sum + a * b; };
    return one_output(outputs[0],
                      multiply(inputs, to_doubles(inputs[0]), to_doubles(inputs[1]), shape, step));
  }
  const auto step = [](int64_t a, int64_t b, int64_t sum) {
    return wrapping_add(sum, wrapping_multiply(a, b));
  };
  return one_output(outputs[0], multiply(inputs, to_ints(inputs[0]), to_ints(inputs[1]), shape, step));
}

}  // namespace vkc::op

// Arithmetic and printing for shapes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "vkc/dim.h"
#include "vkc/status.h"
#include "vkc/tensor.h"

namespace vkc {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint32_t;
using Ints = std::vector<int64_t>;

/// Kernels index with 32-bit integers.
inline constexpr int64_t max_elements = INT32_MAX;
inline constexpr size_t max_rank = 16;

/// For a >= 0 and b > 0.
constexpr int64_t div_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t b) { return div_up(a, b) * b; }

/// Refuses a negative size, and a rank or size past the limits above. Symbolic sizes pass.
Status check_dims(const Dims& dims);

int64_t element_count(std::span<const int64_t> shape);
Dim element_count(std::span<const Dim> dims);
Ints row_major_strides(const Shape& shape);

bool is_static(const Dims& dims);
/// Needs is_static(dims).
Shape to_shape(const Dims& dims);
Dims to_dims(std::span<const int64_t> shape);
TensorType type_of(const Tensor& tensor);

/// A tensor seen as [outer, length, inner] around one axis.
struct AxisSplit {
  int64_t outer, length, inner;
};
AxisSplit split_at(const Shape& shape, int64_t axis);

/// items[order[0]], items[order[1]], ...
template <class T>
std::vector<T> permuted(const std::vector<T>& items, const Ints& order) {
  std::vector<T> result;
  result.reserve(order.size());
  for (const int64_t position : order) result.push_back(items[position]);
  return result;
}
Ints inverse_permutation(const Ints& order);

/// "1x3x224x224", "1x(2*n)" or "scalar".
std::string to_string(const Dims& dims);
std::string to_string(const Shape& shape);
/// "float32 1x3x224x224".
std::string to_string(const TensorType& type);

}  // namespace vkc

#include "core/shapes.h"

#include "core/dim_algebra.h"
#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"

namespace vkc {

Status check_dims(const Dims& dims) {
  if (dims.size() > max_rank) return unsupported("rank {} is above the limit of {}", dims.size(), max_rank);
  // Zeros count as one, so that no product of sizes can overflow even for an empty tensor.
  int64_t count = 1;
  for (const Dim& dim : dims) {
    if (is_too_complex(dim)) return too_complex();
    if (!dim.is_static() || dim.value() == 0) continue;
    if (dim.value() < 0) return invalid("shape {} has a negative size", to_string(dims));
    if (dim.value() > max_elements / count) {
      return unsupported("shape {} is above the limit of {} elements", to_string(dims), max_elements);
    }
    count *= dim.value();
  }
  return {};
}

int64_t element_count(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Dim element_count(std::span<const Dim> dims) {
  Dim count = 1;
  for (const Dim& dim : dims) count = count * dim;
  return count;
}

Ints row_major_strides(const Shape& shape) {
  Ints strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

bool is_static(const Dims& dims) {
  return std::all_of(dims.begin(), dims.end(), [](const Dim& dim) { return dim.is_static(); });
}

Shape to_shape(const Dims& dims) {
  Shape shape;
  for (const Dim& dim : dims) shape.push_back(dim.value());
  return shape;
}

Dims to_dims(std::span<const int64_t> shape) { return {shape.begin(), shape.end()}; }

TensorType type_of(const Tensor& tensor) { return {tensor.dtype(), to_dims(tensor.shape())}; }

AxisSplit split_at(const Shape& shape, int64_t axis) {
  const std::span all(shape);
  return {element_count(all.first(axis)), shape[axis], element_count(all.subspan(axis + 1))};
}

Ints inverse_permutation(const Ints& order) {
  Ints inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<int64_t>(i);
  return inverse;
}

std::string to_string(const Dims& dims) {
  std::vector<std::string> parts;
  for (const Dim& dim : dims)
    parts.push_back(dim.is_static() ? dim.to_string() : '(' + dim.to_string() + ')');
  return dims.empty() ? "scalar" : join(parts, "x");
}

std::string to_string(const Shape& shape) { return to_string(to_dims(shape)); }

std::string to_string(const TensorType& type) {
  return fmt::format("{} {}", name_of(type.dtype), to_string(type.dims));
}

}  // namespace vkc

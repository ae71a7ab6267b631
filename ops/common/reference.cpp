#include "common/reference.h"

#include <cstring>

#include "core/errors.h"

namespace vkc {

Ints broadcast_strides(const Shape& shape) {
  Ints strides = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

Result<Tensor> strided_copy(const Tensor& source, const Shape& shape, const Ints& strides, int64_t start) {
  VKC_ASSIGN(Tensor result, Tensor::zeros(source.dtype(), shape));
  const size_t width = size_of(source.dtype());
  std::byte* next = result.mutable_bytes().data();
  for_each_offset(shape, strides, start, [&](int64_t offset) {
    std::memcpy(next, &source.bytes()[offset * width], width);
    next += width;
  });
  return result;
}

Result<Tensor> broadcast_to(const Tensor& source, const Shape& shape) {
  if (source.shape() == shape) return source;
  return strided_copy(source, shape, broadcast_strides(source.shape()));
}

Result<Tensor> pick_along(const Tensor& source, int64_t axis, const Ints& picks, const Tensor& fill) {
  Shape shape = source.shape();
  shape[axis] = std::ssize(picks);
  VKC_ASSIGN(Tensor result, Tensor::zeros(source.dtype(), shape));
  const auto [outer, length, inner] = split_at(source.shape(), axis);
  const size_t run = inner * size_of(source.dtype());
  std::byte* next = result.mutable_bytes().data();
  for (int64_t block = 0; block < outer; ++block) {
    for (const int64_t pick : picks) {
      if (pick >= 0) {
        next = std::copy_n(source.bytes().data() + (block * length + pick) * run, run, next);
      } else {
        for (int64_t i = 0; i < inner; ++i) next = std::copy(fill.bytes().begin(), fill.bytes().end(), next);
      }
    }
  }
  return result;
}

Result<Tensors> one_output(Result<Tensor> tensor) {
  VKC_TRY(tensor);
  return Tensors{*std::move(tensor)};
}

Result<Tensors> one_output(const TensorType& type, std::span<const double> values) {
  return one_output(make_tensor(type.dtype, to_shape(type.dims), values));
}

Result<Tensors> one_output(const TensorType& type, std::span<const int64_t> values) {
  return one_output(make_tensor(type.dtype, to_shape(type.dims), values));
}

int64_t integer_divide(DType dtype, int64_t a, int64_t b) {
  if (b == 0) return 0;
  if (dtype == u64)
    return static_cast<int64_t>(static_cast<std::uint64_t>(a) / static_cast<std::uint64_t>(b));
  return b == -1 ? wrapping_multiply(a, -1) : a / b;
}

}  // namespace vkc

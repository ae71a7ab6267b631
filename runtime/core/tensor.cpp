#include "vkc/tensor.h"

#include <algorithm>

#include "core/errors.h"
#include "core/limits.h"
#include "core/shapes.h"
#include "core/sole_owner.h"

namespace vkc {
namespace {

Status check_byte_count(DType dtype, const Shape& shape, size_t byte_count) {
  VKC_TRY(check_size({dtype, to_dims(shape)}));
  const std::uint64_t expected = element_count(shape) * size_of(dtype);
  if (byte_count == expected) return {};
  return invalid("{} {} needs {} bytes, but there are {}", name_of(dtype), to_string(shape), expected,
                 byte_count);
}

}  // namespace

Result<Tensor> Tensor::zeros(DType dtype, Shape shape) {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_TRY(check_size({dtype, to_dims(shape)}));
    Tensor tensor;
    tensor.dtype_ = dtype;
    tensor.shape_ = std::move(shape);
    tensor.allocate(element_count(tensor.shape_) * size_of(dtype));
    return tensor;
  });
}

Result<Tensor> Tensor::from_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes) {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_TRY(check_byte_count(dtype, shape, bytes.size()));
    VKC_ASSIGN(Tensor tensor, zeros(dtype, std::move(shape)));
    std::copy(bytes.begin(), bytes.end(), tensor.mutable_bytes().begin());
    return tensor;
  });
}

Result<Tensor> Tensor::borrow(DType dtype, Shape shape, std::span<const std::byte> bytes,
                              std::shared_ptr<const void> owner) {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_TRY(check_byte_count(dtype, shape, bytes.size()));
    if (reinterpret_cast<std::uintptr_t>(bytes.data()) % size_of(dtype) != 0) {
      return invalid("the bytes are not aligned for {}; copy them with Tensor::from_bytes", name_of(dtype));
    }
    Tensor tensor;
    tensor.dtype_ = dtype;
    tensor.shape_ = std::move(shape);
    tensor.bytes_ = bytes;
    tensor.owner_ = std::move(owner);
    tensor.borrowed_ = true;
    return tensor;
  });
}

std::span<std::byte> Tensor::mutable_bytes() {
  if (borrowed_ || (owner_ != nullptr && !is_sole_owner(owner_))) {
    const Tensor shared = *this;
    allocate(bytes_.size());
    std::copy(shared.bytes_.begin(), shared.bytes_.end(), const_cast<std::byte*>(bytes_.data()));
  }
  return {const_cast<std::byte*>(bytes_.data()), bytes_.size()};
}

Result<Tensor> Tensor::reshaped(Shape shape) const {
  return without_exceptions([&]() -> Result<Tensor> {
    VKC_TRY(check_byte_count(dtype_, shape, bytes_.size()));
    Tensor tensor = *this;
    tensor.shape_ = std::move(shape);
    return tensor;
  });
}

void Tensor::allocate(size_t byte_count) {
  auto storage = std::make_shared<std::vector<std::byte>>(byte_count);
  bytes_ = *storage;
  owner_ = std::move(storage);
  borrowed_ = false;
}

}  // namespace vkc

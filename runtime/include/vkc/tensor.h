#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vkc/dtype.h"
#include "vkc/status.h"

#pragma GCC visibility push(default)
namespace vkc {

using Shape = std::vector<std::int64_t>;

/// A dense row-major array in host memory. Copies are cheap: they share bytes until one is written.
/// Threads may read one at once, and each may write a copy of its own.
class Tensor {
 public:
  /// An empty float32 vector.
  Tensor() = default;

  static Result<Tensor> zeros(DType dtype, Shape shape);

  /// Copies `bytes`, which must be as many as the shape holds.
  static Result<Tensor> from_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes);

  template <class T>
  static Result<Tensor> from_values(const Shape& shape, const std::vector<T>& values) {
    return from_bytes(dtype_of<T>(), shape, std::as_bytes(std::span(values)));
  }

  /// Uses `bytes` without a copy. They must be aligned for `dtype` and stay unchanged while the tensor
  /// lives; `owner`, if any, is kept that long.
  static Result<Tensor> borrow(DType dtype, Shape shape, std::span<const std::byte> bytes,
                               std::shared_ptr<const void> owner = {});

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return static_cast<std::int64_t>(bytes_.size() / size_of(dtype_)); }

  std::span<const std::byte> bytes() const { return bytes_; }
  /// Copies the bytes first if they are shared or borrowed.
  std::span<std::byte> mutable_bytes();

  /// The elements; empty unless T is the element type.
  template <class T>
  std::span<const T> values() const {
    if (dtype_of<T>() != dtype_) return {};
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }
  template <class T>
  std::span<T> mutable_values() {
    if (dtype_of<T>() != dtype_) return {};
    return {reinterpret_cast<T*>(mutable_bytes().data()), bytes_.size() / sizeof(T)};
  }

  /// The same bytes under another shape of the same size.
  Result<Tensor> reshaped(Shape shape) const;

 private:
  void allocate(std::size_t byte_count);

  DType dtype_ = f32;
  Shape shape_ = {0};
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
  bool borrowed_ = false;
};

}  // namespace vkc
#pragma GCC visibility pop

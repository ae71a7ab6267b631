// What the CPU references share: walking strided indices, and moving elements as bytes.
#pragma once

#include "common/primitive.h"
#include "core/elements.h"

namespace vkc {

/// Calls `visit(start + index · strides)` for every index of `shape`, in row-major order.
template <class Visit>
void for_each_offset(std::span<const int64_t> shape, std::span<const int64_t> strides, int64_t start,
                     Visit&& visit) {
  if (shape.empty()) return visit(start);
  for (int64_t i = 0; i < shape[0]; ++i) {
    if (shape.size() == 1) {
      visit(start + i * strides[0]);
    } else {
      for_each_offset(shape.subspan(1), strides.subspan(1), start + i * strides[0], visit);
    }
  }
}

/// Row-major strides, but 0 along sizes of 1.
Ints broadcast_strides(const Shape& shape);

/// The tensor of `shape` whose element at `index` is element `start + index · strides` of `source`.
Result<Tensor> strided_copy(const Tensor& source, const Shape& shape, const Ints& strides, int64_t start = 0);
Result<Tensor> broadcast_to(const Tensor& source, const Shape& shape);

/// Position i along `axis` becomes position picks[i] of `source`, or the one element of `fill` where that
/// is negative.
Result<Tensor> pick_along(const Tensor& source, int64_t axis, const Ints& picks, const Tensor& fill = {});

Result<Tensors> one_output(Result<Tensor> tensor);
Result<Tensors> one_output(const TensorType& type, std::span<const double> values);
Result<Tensors> one_output(const TensorType& type, std::span<const int64_t> values);

/// Integer references compute in 64 bits and wrap; narrower types are cut to size when they are stored.
constexpr int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
constexpr int64_t wrapping_multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}
/// For values of `dtype` as to_ints gives them.
constexpr bool integer_less(DType dtype, int64_t a, int64_t b) {
  return dtype == u64 ? static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b) : a < b;
}
/// Cuts toward zero, and gives 0 when `b` is 0.
int64_t integer_divide(DType dtype, int64_t a, int64_t b);

/// Keys' cubic filter with the parameter `a`, at a distance `d` that is not negative.
constexpr double keys_cubic(double a, double d) {
  if (d < 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}

/// These spread NaN.
constexpr double min_keeping_nan(double a, double b) { return a < b || a != a ? a : b; }
constexpr double max_keeping_nan(double a, double b) { return a > b || a != a ? a : b; }

}  // namespace vkc

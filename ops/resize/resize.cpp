#include "resize/resize.h"

#include <cmath>
#include <numeric>

#include "common/reference.h"
#include "common/shape_rules.h"
#include "resize/resize_axes.h"
#include "resize/resize_taps.h"

namespace vkc::op {
namespace {

/// Far beyond any real scale or region, yet safe to compute coordinates with in single precision.
constexpr double largest_factor = 1e10;

Status check_factors(std::string_view name, const Floats& values, double least) {
  for (const double value : values) {
    if (value >= least && value <= largest_factor) continue;
    return invalid("{}: expected values from {:g} to {:g}, found {}", name, least, largest_factor, value);
  }
  return {};
}

Status check_axis_sizes(const Resize& resize, size_t axis, const Dims& from) {
  const Dim& size = resize.sizes[axis];
  if (!from[axis].is_static() || !is_positive(size)) return {};
  if (from[axis] == 0) {
    return invalid("shape {} is empty on axis {}, so it cannot be resized to {}", to_string(from), axis,
                   to_string(resize.sizes));
  }
  // The antialiasing filter widens as the scale shrinks, so a scale at odds with the sizes has no bound.
  if (resize.antialias && !resize.scales.empty() &&
      resize.scales[axis] * static_cast<double>(4 * from[axis].value()) < static_cast<double>(size.value())) {
    return invalid("scale {} on axis {} does not take shape {} to {}", resize.scales[axis], axis,
                   to_string(from), to_string(resize.sizes));
  }
  return {};
}

/// Shrinking axes first, so that no step is larger than both the input and the output.
Ints axes_in_order(const Shape& from, const Shape& to) {
  Ints axes(from.size());
  std::iota(axes.begin(), axes.end(), int64_t{0});
  std::stable_partition(axes.begin(), axes.end(), [&](int64_t axis) { return to[axis] < from[axis]; });
  return axes;
}

Result<Tensor> blend_along(const Tensor& doubles, int64_t axis, const ResizeTaps& taps) {
  const auto [outer, length, inner] = split_at(doubles.shape(), axis);
  Shape shape = doubles.shape();
  shape[axis] = std::ssize(taps.outside);
  VKC_ASSIGN(Tensor result, Tensor::zeros(f64, shape));
  const std::span<const double> values = doubles.values<double>();
  const std::span<double> sums = result.mutable_values<double>();
  for (int64_t block = 0; block < outer; ++block) {
    for (int64_t tap = 0; tap < std::ssize(taps.weights); ++tap) {
      if (taps.weights[tap] == 0) continue;
      const int64_t from = (block * length + taps.sources[tap]) * inner;
      const int64_t to = (block * shape[axis] + tap / taps.count) * inner;
      for (int64_t i = 0; i < inner; ++i) sums[to + i] += taps.weights[tap] * values[from + i];
    }
  }
  return result;
}

Result<Tensor> fill_outside(const Tensor& tensor, int64_t axis, const ResizeTaps& taps, double value) {
  if (!taps.extrapolates()) return tensor;
  Ints picks(taps.outside.size());
  for (int64_t i = 0; i < std::ssize(picks); ++i) picks[i] = taps.outside[i] ? -1 : i;
  VKC_ASSIGN(const Tensor fill, make_tensor(tensor.dtype(), {}, Floats{value}));
  return pick_along(tensor, axis, picks, fill);
}

}  // namespace

Resize with_axes_permuted(Resize resize, const Ints& order) {
  resize.sizes = permuted(resize.sizes, order);
  if (!resize.scales.empty()) resize.scales = permuted(resize.scales, order);
  if (resize.coordinates == Resize::Coordinates::tf_crop_and_resize) {
    Ints starts_and_ends = order;
    for (const int64_t axis : order) starts_and_ends.push_back(axis + std::ssize(order));
    resize.roi = permuted(resize.roi, starts_and_ends);
  }
  return resize;
}

Resize with_batch_axis(Resize resize) {
  if (resize.coordinates == Resize::Coordinates::tf_crop_and_resize) {
    resize.roi.insert(resize.roi.begin() + std::ssize(resize.sizes), 1);
    resize.roi.insert(resize.roi.begin(), 0);
  }
  resize.sizes.insert(resize.sizes.begin(), Dim(1));
  if (!resize.scales.empty()) resize.scales.insert(resize.scales.begin(), 1);
  return resize;
}

Result<Types> Resize::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 1));
  const TensorType& data = inputs[0];
  if (mode != Mode::nearest) VKC_TRY(check_float(data));
  VKC_TRY(check_per_axis("sizes", sizes.size(), data));
  if (!scales.empty()) VKC_TRY(check_per_axis("scales", scales.size(), data));
  if (coordinates == Coordinates::tf_crop_and_resize && roi.size() != 2 * sizes.size()) {
    return invalid("roi: expected a start and an end for each axis of shape {}, found {} values",
                   to_string(data.dims), roi.size());
  }
  VKC_TRY(check_factors("scales", scales, 1 / largest_factor));
  VKC_TRY(check_factors("roi", roi, -largest_factor));
  VKC_TRY(check_factors("cubic_a", {cubic_a}, -largest_factor));
  for (size_t axis = 0; axis < sizes.size(); ++axis) VKC_TRY(check_axis_sizes(*this, axis, data.dims));
  return Types{{data.dtype, sizes}};
}

Result<Tensors> Resize::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape& from = inputs[0].shape();
  const bool blends = mode != Mode::nearest;
  std::vector<ResizeTaps> taps;
  for (size_t axis = 0; axis < from.size(); ++axis) taps.push_back(resize_taps(*this, axis, from[axis]));
  VKC_ASSIGN(Tensor result, cast_tensor(inputs[0], blends ? f64 : inputs[0].dtype()));
  for (const int64_t axis : axes_in_order(from, to_shape(sizes))) {
    if (taps[axis].is_identity(from[axis])) continue;
    VKC_ASSIGN(result,
               blends ? blend_along(result, axis, taps[axis]) : pick_along(result, axis, taps[axis].sources));
  }
  for (int64_t axis = 0; axis < std::ssize(from); ++axis) {
    VKC_ASSIGN(result, fill_outside(result, axis, taps[axis], extrapolation));
  }
  return one_output(cast_tensor(result, outputs[0].dtype));
}

}  // namespace vkc::op

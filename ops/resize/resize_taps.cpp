#include "resize/resize_taps.h"

#include <cmath>
#include <numeric>

#include "common/reference.h"

namespace vkc::op {
namespace {

using Coordinates = Resize::Coordinates;

/// Where output positions lie on the input, along one axis.
template <class Real>
class AxisMapping {
 public:
  AxisMapping(const Resize& resize, size_t axis, int64_t input_size)
      : coordinates_(resize.coordinates),
        in_(static_cast<Real>(input_size)),
        out_(static_cast<Real>(resize.sizes[axis].value())),
        scale_(resize.scales.empty() ? out_ / in_ : static_cast<Real>(resize.scales[axis])),
        unrounded_out_(resize.scales.empty() ? out_ : scale_ * in_) {
    if (coordinates_ != Coordinates::tf_crop_and_resize) return;
    roi_start_ = static_cast<Real>(resize.roi[axis]);
    roi_end_ = static_cast<Real>(resize.roi[resize.sizes.size() + axis]);
  }

  Real scale() const { return scale_; }
  bool moves_nothing() const { return in_ == out_ && scale_ == 1 && roi_start_ == 0 && roi_end_ == 1; }

  Real source(int64_t position) const {
    constexpr Real half = 0.5;
    const auto x = static_cast<Real>(position);
    const Real centre = (x + half) / scale_;
    const bool single = out_ == 1 || unrounded_out_ == 1;
    switch (coordinates_) {
      case Coordinates::half_pixel: break;
      case Coordinates::half_pixel_symmetric:
        return static_cast<Real>(in_ / 2 * (1 - out_ / unrounded_out_) + (x + 0.5) / scale_ - 0.5);
      case Coordinates::pytorch_half_pixel: return single ? 0 : centre - half;
      case Coordinates::align_corners: return single ? 0 : x * (in_ - 1) / (unrounded_out_ - 1);
      case Coordinates::asymmetric: return x / scale_;
      case Coordinates::tf_half_pixel_for_nn: return centre;
      case Coordinates::tf_crop_and_resize:
        if (single) return half * (roi_start_ + roi_end_) * (in_ - 1);
        return roi_start_ * (in_ - 1) + x * (roi_end_ - roi_start_) * (in_ - 1) / (unrounded_out_ - 1);
    }
    return centre - half;
  }

  bool is_outside(int64_t position) const {
    return coordinates_ == Coordinates::tf_crop_and_resize &&
           (source(position) < 0 || source(position) > in_ - 1);
  }

 private:
  Coordinates coordinates_;
  Real in_, out_, scale_, unrounded_out_;
  Real roi_start_ = 0, roi_end_ = 1;
};

double rounded(Resize::Rounding rounding, double x) {
  // A position that is meant to be halfway may have missed it by a rounding error.
  constexpr double half = 0.5 + 1e-6;
  switch (rounding) {
    case Resize::Rounding::round_prefer_floor: return std::ceil(x - half);
    case Resize::Rounding::round_prefer_ceil: return std::floor(x + half);
    case Resize::Rounding::floor: return std::floor(x);
    case Resize::Rounding::ceil: break;
  }
  return std::ceil(x);
}

/// The triangle, or Keys' cubic.
double filter(const Resize& resize, double distance) {
  const double d = std::abs(distance);
  return resize.mode == Resize::Mode::linear ? std::max(1 - d, 0.0) : keys_cubic(resize.cubic_a, d);
}

/// Adds the `taps.count` taps round `x`, with the filter's distances multiplied by `narrowing`.
void add_filter_taps(const Resize& resize, double x, double narrowing, int64_t input_size, ResizeTaps& taps) {
  const auto reach = static_cast<double>(taps.count);
  x = std::clamp(x, -reach, static_cast<double>(input_size) + reach);
  const int64_t first = static_cast<int64_t>(std::floor(x)) - taps.count / 2 + 1;
  for (int64_t source = first; source < first + taps.count; ++source) {
    const int64_t inside = std::clamp<int64_t>(source, 0, input_size - 1);
    const bool excluded = resize.exclude_outside && inside != source;
    taps.sources.push_back(inside);
    taps.weights.push_back(excluded ? 0 : filter(resize, (static_cast<double>(source) - x) * narrowing));
  }
  const std::span weights = std::span(taps.weights).last(taps.count);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total == 0) return;
  for (double& weight : weights) weight /= total;
}

}  // namespace

bool ResizeTaps::is_identity(int64_t input_size) const {
  if (std::ssize(outside) != input_size) return false;
  for (int64_t position = 0; position < input_size; ++position) {
    double total = 0;
    for (int64_t tap = position * count; tap < (position + 1) * count; ++tap) {
      if (weights[tap] != 0 && sources[tap] != position) return false;
      total += weights[tap];
    }
    if (total != 1 || outside[position]) return false;
  }
  return true;
}

bool ResizeTaps::extrapolates() const {
  return std::find(outside.begin(), outside.end(), true) != outside.end();
}

ResizeTaps resize_taps(const Resize& resize, size_t axis, int64_t input_size) {
  const AxisMapping<double> mapping(resize, axis, input_size);
  // Which pixel is nearest, and whether it is outside, can hang on the last bit. Scales are float32 in ONNX,
  // and onnxruntime picks in float32: 3 / 0.6f is 5 there, but just below 5 in double precision.
  const AxisMapping<float> picking(resize, axis, input_size);
  const bool blends = resize.mode != Resize::Mode::nearest && !mapping.moves_nothing();
  const double narrowing = resize.antialias ? std::min(mapping.scale(), 1.0) : 1;
  const int64_t size = resize.sizes[axis].value();
  ResizeTaps taps;
  if (blends && size > 0) {
    taps.count =
        2 * static_cast<int64_t>(std::ceil((resize.mode == Resize::Mode::cubic ? 2 : 1) / narrowing));
  }
  for (int64_t position = 0; position < size; ++position) {
    taps.outside.push_back(picking.is_outside(position));
    if (blends) {
      add_filter_taps(resize, mapping.source(position), narrowing, input_size, taps);
      continue;
    }
    const double nearest = std::clamp(rounded(resize.rounding, picking.source(position)), 0.0,
                                      static_cast<double>(input_size - 1));
    taps.sources.push_back(mapping.moves_nothing() ? position : static_cast<int64_t>(nearest));
    taps.weights.push_back(1);
  }
  return taps;
}

}  // namespace vkc::op

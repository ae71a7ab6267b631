#include "sample_image/sample_image.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

using Pixel = std::array<double, 4>;
/// Positions along an axis, with weights that add up to 1.
using Taps = std::vector<std::pair<int64_t, double>>;

/// Keeps rounding from deciding on which side of an edge a point lies.
constexpr double slack = 1.0 / 256;

double decode_srgb(double byte) {
  const double level = byte / 255;
  return 255 * (level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4));
}

/// Of the pixels that the box from `low` to `high` touches.
Taps taps_round(double point, double radius, double low, double high, double size) {
  const double first = std::clamp(std::floor(low + slack), 0.0, size - 1);
  const double last = std::clamp(std::ceil(high - slack) - 1, first, size - 1);
  const double held = std::clamp(point, first, last + 1);
  Taps taps;
  double total = 0;
  const auto end = static_cast<int64_t>(std::min(held + radius, last));
  for (auto i = static_cast<int64_t>(std::max(held - radius, first)); i <= end; ++i) {
    taps.emplace_back(i, std::max(1 - std::abs(static_cast<double>(i) + 0.5 - held) / radius, 0.0));
    total += taps.back().second;
  }
  for (auto& tap : taps) tap.second /= total;
  return taps;
}

class Sampler {
 public:
  Sampler(const SampleImage& op, const Tensor& image)
      : op_(op),
        bytes_(image.values<std::uint8_t>()),
        width_(image.shape()[1]),
        size_{static_cast<double>(width_), static_cast<double>(image.shape()[0])},
        widest_radius_(op.antialias ? op.widest_radius(image.shape()) : 1) {
    for (size_t i = 0; i < light_.size(); ++i) {
      light_[i] = op.decodes_srgb ? decode_srgb(static_cast<double>(i)) : static_cast<double>(i);
    }
  }

  const Point& size() const { return size_; }

  /// In the tensor's channels; nothing where there is padding.
  std::optional<Pixel> sample(const Placement& place, const Point& centre) const {
    const Point point = place.in_image(centre);
    std::array<Taps, 2> taps;
    for (size_t axis = 0; axis < 2; ++axis) {
      if (centre[axis] < place.content[axis] || centre[axis] > place.content[axis + 2]) return {};
      if (point[axis] < -slack || point[axis] > size_[axis] + slack) return {};
      const double radius = std::clamp(std::abs(place.step[axis]), 1.0, widest_radius_);
      taps[axis] = taps_round(point[axis], radius, place.box[axis], place.box[axis + 2], size_[axis]);
    }
    const auto [red, green, blue, alpha] = weigh(taps[0], taps[1]);
    if (op_.channels == SampleImage::Channels::grey) return Pixel{0.299 * red + 0.587 * green + 0.114 * blue};
    return op_.channels == SampleImage::Channels::bgr ? Pixel{blue, green, red}
                                                      : Pixel{red, green, blue, alpha};
  }

 private:
  Pixel weigh(const Taps& columns, const Taps& rows) const {
    Pixel sum = {};
    for (const auto& [y, y_weight] : rows) {
      for (const auto& [x, x_weight] : columns) {
        const std::uint8_t* pixel = &bytes_[4 * (y * width_ + x)];
        for (size_t i = 0; i < 4; ++i) sum[i] += y_weight * x_weight * (i < 3 ? light_[pixel[i]] : pixel[i]);
      }
    }
    return sum;
  }

  const SampleImage& op_;
  std::span<const std::uint8_t> bytes_;
  int64_t width_;
  Point size_;
  double widest_radius_;
  std::array<double, 256> light_ = {};
};

}  // namespace

double SampleImage::widest_radius(const Shape& image) const {
  const int64_t shortest = std::min(framing.width.value(), framing.height.value());
  return std::max(2 * static_cast<double>(std::max(image[0], image[1])) / static_cast<double>(shortest), 1.0);
}

Result<Types> SampleImage::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 4));
  VKC_TRY(check_rgba(inputs[3]));
  VKC_TRY(framing.check(inputs));
  for (const Floats* numbers : {&pad, &gain, &bias}) {
    if (std::ssize(*numbers) == channel_count()) continue;
    return invalid("expected a pad, gain and bias for each of {} channels, found {}", channel_count(),
                   numbers->size());
  }
  return Types{{f32, {inputs[0].dims[0], channel_count(), framing.height, framing.width}}};
}

Result<Tensors> SampleImage::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Sampler sampler(*this, inputs[3]);
  const int64_t width = framing.width.value();
  const int64_t pixels = width * framing.height.value();
  Floats result(element_count(to_shape(outputs[0].dims)));
  double* planes = result.data();
  for (const Placement& place : framing.place(inputs, sampler.size())) {
    for (int64_t i = 0; i < pixels; ++i) {
      const int64_t y = i / width;
      const auto pixel =
          sampler.sample(place, {static_cast<double>(i % width) + 0.5, static_cast<double>(y) + 0.5});
      for (int64_t channel = 0; channel < channel_count(); ++channel) {
        planes[channel * pixels + i] =
            (pixel ? (*pixel)[channel] : pad[channel]) * gain[channel] + bias[channel];
      }
    }
    planes += channel_count() * pixels;
  }
  return one_output(outputs[0], result);
}

}  // namespace vkc::op

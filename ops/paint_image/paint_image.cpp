#include "paint_image/paint_image.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"
#include "sample_image/placement.h"

namespace vkc::op {
namespace {

using Reading = PaintImage::Reading;
using Paint = PaintImage::Paint;
using Format = PaintImage::Format;
using Colour = std::array<double, 4>;

/// These keep rounding from deciding ties.
constexpr double edge_slack = 1.0 / 256;
constexpr double tie_slack = 1.0 / 1024;

double held_within(double value, double most) { return std::isnan(value) ? 0 : std::clamp(value, 0.0, most); }

Colour bytes_of(int64_t word) {
  Colour colour = {};
  for (size_t i = 0; i < 4; ++i) colour[i] = static_cast<double>(word >> (8 * i) & 255);
  return colour;
}

Colour mix(Colour from, const Colour& to, double share) {
  for (size_t i = 0; i < 4; ++i) from[i] += (to[i] - from[i]) * share;
  return from;
}

/// A pixel without a share must stay out, since infinity times 0 is NaN.
double blend(double low, double high, double share) {
  return share <= 0 ? low : share >= 1 ? high : low * (1 - share) + high * share;
}

double encode_srgb(double value) {
  const double light = held_within(value, 255) / 255;
  return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055);
}

class Painter {
 public:
  Painter(const PaintImage& op, TensorSpan inputs)
      : op_(op),
        extent_(inputs[PaintImage::data].shape()),
        data_(to_doubles(inputs[PaintImage::data])),
        matrix_(to_doubles(inputs[PaintImage::matrix])),
        region_(to_doubles(inputs[PaintImage::region])),
        threshold_(to_doubles(inputs[PaintImage::threshold])[0]),
        opacity_(held_within(to_doubles(inputs[PaintImage::opacity])[0], 1)),
        finds_classes_(op.finds_classes(inputs[PaintImage::data].dtype())) {
    if (op.has_frame()) frame_ = inputs[PaintImage::frame].values<std::uint8_t>();
  }

  /// Each channel, or one class.
  Floats find(int64_t pixel) const {
    const int64_t y = pixel / op_.width.value();
    const Point centre = {static_cast<double>(pixel % op_.width.value()) + 0.5, static_cast<double>(y) + 0.5};
    const auto is_inside = [&](size_t axis) {
      return centre[axis] + edge_slack >= region_[axis] && centre[axis] + edge_slack < region_[axis + 2];
    };
    Floats found(op_.reading == Reading::highest ? 1 : extent_[1]);
    if (!is_inside(0) || !is_inside(1)) return found;
    found = read(in_tensor(centre));
    if (op_.thresholds) return {found[0] > threshold_ ? 1.0 : 0.0};
    if (op_.reading != Reading::highest) return found;
    const auto is_lower = [](double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
    return {static_cast<double>(std::ranges::max_element(found, is_lower) - found.begin())};
  }

  Colour paint(int64_t pixel) const {
    const Floats found = find(pixel);
    if (op_.paint == Paint::values) return values_as_colour(found);
    const Colour colour = colour_of(found[0]);
    if (op_.paint == Paint::palette) return colour;
    Colour frame = {};
    std::copy_n(&frame_[4 * pixel], 4, frame.begin());
    if (op_.paint == Paint::cut_out) return over_background(frame, colour[3] / 255);
    return mix(frame, {colour[0], colour[1], colour[2], 255}, opacity_ * colour[3] / 255);
  }

 private:
  Point in_tensor(const Point& point) const {
    const Floats& m = matrix_;
    const double x = point[0] - m[2];
    const double y = point[1] - m[5];
    const double determinant = m[0] * m[4] - m[1] * m[3];
    const auto zoomed = [&](double mapped, int64_t size, const Dim& mapped_size) {
      return held_within(
          mapped / determinant * static_cast<double>(size) / static_cast<double>(mapped_size.value()), 1e9);
    };
    return {zoomed(m[4] * x - m[1] * y, extent_[3], op_.mapped_width),
            zoomed(m[0] * y - m[3] * x, extent_[2], op_.mapped_height)};
  }

  Floats read(const Point& point) const {
    const double shift = op_.reading == Reading::nearest ? tie_slack : -0.5;
    const double x = std::floor(point[0] + shift);
    const double y = std::floor(point[1] + shift);
    const double right = point[0] + shift - x;
    const double below = point[1] + shift - y;
    Floats values;
    for (int64_t channel = 0; channel < extent_[1]; ++channel) {
      const auto row = [&](double at) {
        return blend(element(channel, x, at), element(channel, x + 1, at), right);
      };
      values.push_back(op_.reading == Reading::nearest ? element(channel, x, y)
                                                       : blend(row(y), row(y + 1), below));
    }
    return values;
  }

  double element(int64_t channel, double x, double y) const {
    const int64_t column = std::clamp<int64_t>(static_cast<int64_t>(x), 0, extent_[3] - 1);
    const int64_t row = std::clamp<int64_t>(static_cast<int64_t>(y), 0, extent_[2] - 1);
    return data_[(channel * extent_[2] + row) * extent_[3] + column];
  }

  Colour colour_of(double found) const {
    const int64_t last = std::ssize(op_.colours) - 1;
    if (finds_classes_) {
      if (found < 0 || found > INT32_MAX) return {};
      const auto number = static_cast<int64_t>(found);
      return bytes_of(
          op_.colours[op_.paint == Paint::cut_out ? std::min(number, last) : number % (last + 1)]);
    }
    const double position = held_within(found, 1) * static_cast<double>(last);
    const auto low = static_cast<int64_t>(position);
    return mix(bytes_of(op_.colours[low]), bytes_of(op_.colours[std::min(low + 1, last)]),
               position - std::floor(position));
  }

  Colour values_as_colour(const Floats& found) const {
    Colour colour = {0, 0, 0, op_.format == Format::rgba16f ? 1.0 : 255.0};
    for (size_t i = 0; i < std::max<size_t>(found.size(), 3); ++i) {
      colour[i] = found[found.size() == 1 ? 0 : i] * op_.gain + op_.bias;
      if (op_.encodes_srgb && i < 3) colour[i] = encode_srgb(colour[i]);
    }
    if (op_.swaps_red_and_blue) std::swap(colour[0], colour[2]);
    return colour;
  }

  Colour over_background(const Colour& frame, double kept) const {
    const Colour background = bytes_of(op_.background);
    const double front = frame[3] * kept;
    if (front <= 0) return background;
    const double back = background[3] * (1 - front / 255);
    Colour colour = mix(frame, background, back / (front + back));
    colour[3] = front + back;
    return colour;
  }

  const PaintImage& op_;
  Shape extent_;
  Floats data_, matrix_, region_;
  double threshold_, opacity_;
  bool finds_classes_;
  std::span<const std::uint8_t> frame_;
};

Status check_inputs(const PaintImage& op, TypeSpan inputs) {
  VKC_TRY(check_input_count(inputs, op.has_frame() ? 6 : 5));
  const TensorType& data = inputs[PaintImage::data];
  VKC_TRY(check_rank("data", data, 4));
  VKC_TRY(check_range("the data's sizes", data.dims, 1));
  if (differ(data.dims[0], 1))
    return invalid("expected one image, found a batch of {}; take one", data.dims[0].to_string());
  const std::array<std::pair<std::string_view, Dims>, 4> small = {{{"the mapping's matrix", {1, 2, 3}},
                                                                   {"the mapping's region", {1, 4}},
                                                                   {"threshold", {}},
                                                                   {"opacity", {}}}};
  for (size_t i = 0; i < small.size(); ++i) {
    const TensorType& type = inputs[PaintImage::matrix + i];
    VKC_TRY(check_shape(small[i].first, type, small[i].second));
    if (type.dtype != f32)
      return invalid("expected {} to be float32, found {}", small[i].first, name_of(type.dtype));
  }
  if (!op.has_frame()) return {};
  VKC_TRY(check_rgba(inputs[PaintImage::frame]));
  return check_shape("the frame", inputs[PaintImage::frame], {op.height, op.width, 4});
}

Status check_painting(const PaintImage& op, const TensorType& data) {
  if (!is_float(data.dtype) && (op.reading != Reading::nearest || op.thresholds)) {
    return invalid("only floats can be blended, ranked or thresholded, found {}", name_of(data.dtype));
  }
  if (op.thresholds && differ(data.dims[1], 1)) {
    return invalid("a threshold takes one channel, found {}; take one, or leave the threshold out",
                   data.dims[1].to_string());
  }
  if (op.paint != Paint::values && (op.colours.empty() || op.format != Format::rgba8)) {
    return invalid("expected colours, and the format rgba8");
  }
  if (std::ssize(op.colours) > PaintImage::most_colours) {
    return invalid("expected at most {} colours, found {}", PaintImage::most_colours, op.colours.size());
  }
  const Dim& channels = data.dims[1];
  if (op.format == Format::words || op.reading == Reading::highest || !differ(channels, 1)) return {};
  const bool has_colours =
      op.paint == Paint::values && (op.format == Format::rgba8 || op.format == Format::rgba16f);
  if (has_colours && (channels == 3 || channels == 4)) return {};
  return invalid("expected {} on axis 1, found shape {}; if the channels come last, set the layout to nhwc",
                 has_colours ? "1, 3 or 4 channels" : "one channel", to_string(data.dims));
}

}  // namespace

Result<Types> PaintImage::infer(TypeSpan inputs) const {
  VKC_TRY(check_range("sizes", {width, height, mapped_width, mapped_height}, 1));
  VKC_TRY(check_inputs(*this, inputs));
  VKC_TRY(check_painting(*this, inputs[data]));
  switch (format) {
    case Format::r8: return Types{{u8, {height, width}}};
    case Format::r32f: return Types{{f32, {height, width}}};
    case Format::rgba8: return Types{{u8, {height, width, 4}}};
    case Format::rgba16f: return Types{{f16, {height, width, 4}}};
    case Format::words: break;
  }
  if (reading == Reading::highest || thresholds) return Types{{i32, {1, 1, height, width}}};
  return Types{{inputs[data].dtype, {1, inputs[data].dims[1], height, width}}};
}

Result<Tensors> PaintImage::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Painter painter(*this, inputs);
  const int64_t pixels = width.value() * height.value();
  Floats result(element_count(to_shape(outputs[0].dims)));
  const int64_t channels = std::ssize(result) / pixels;
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    if (format == Format::words) {
      const Floats found = painter.find(pixel);
      for (int64_t i = 0; i < channels; ++i) result[i * pixels + pixel] = found[i];
      continue;
    }
    const Colour colour = painter.paint(pixel);
    for (int64_t i = 0; i < channels; ++i) {
      result[pixel * channels + i] =
          outputs[0].dtype == u8 ? held_within(colour[i], 255) + 0.5 + tie_slack : colour[i];
    }
  }
  return one_output(outputs[0], result);
}

}  // namespace vkc::op

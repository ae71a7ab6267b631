#include "vision/photo.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"
#include "core/text.h"
#include "resize/resize_taps.h"
#include "vision/axes.h"

namespace vkc::cli {
namespace {

/// Stretches the rows to `length` and makes them columns, so that two passes do both directions.
Image stretch_rows_into_columns(const Image& image, int64_t length) {
  Image result = Image::black(image.height, length, image.channels);
  const op::ResizeTaps taps =
      op::resize_taps({.sizes = {length}, .exclude_outside = true, .antialias = true}, 0, image.width);
  for (int64_t x = 0; x < length; ++x) {
    for (int64_t y = 0; y < image.height; ++y) {
      for (int64_t channel = 0; channel < image.channels; ++channel) {
        double sum = 0;
        for (int64_t tap = x * taps.count; tap < (x + 1) * taps.count; ++tap)
          sum += taps.weights[tap] * image.at(taps.sources[tap], y)[channel];
        result.at(y, x)[channel] = static_cast<std::uint8_t>(std::lround(sum));
      }
    }
  }
  return result;
}

/// With the weights of ITU-R BT.601.
Image luma(const Image& rgb) {
  Image grey = Image::black(rgb.width, rgb.height, 1);
  for (size_t i = 0; i < grey.pixels.size(); ++i) {
    const std::uint8_t* pixel = &rgb.pixels[3 * i];
    grey.pixels[i] =
        static_cast<std::uint8_t>((299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000);
  }
  return grey;
}

std::vector<std::uint8_t> planes_of(const Image& image) {
  const int64_t area = image.width * image.height;
  std::vector<std::uint8_t> planes(image.pixels.size());
  for (int64_t channel = 0; channel < image.channels; ++channel) {
    for (int64_t i = 0; i < area; ++i)
      planes[channel * area + i] = image.pixels[i * image.channels + channel];
  }
  return planes;
}

}  // namespace

Image stretched(const Image& image, int64_t width, int64_t height) {
  return stretch_rows_into_columns(stretch_rows_into_columns(image, width), height);
}

Result<Tensor> photo_as_input(const Image& photo, const Model& model, size_t input) {
  const TensorType& type = model.inputs()[input].type;
  if (model.inputs()[input].is_image) return to_rgba(photo);
  const std::optional<PictureAxes> axes = one_picture(type.dims, input_channel_axis(model, input, {1, 3}));
  if (!axes || element_count(type.dims) == 0 || type.dtype == i8 || type.dtype == boolean) {
    return invalid(
        "an image needs an input that is plainly one picture of 1 or 3 channels with values up to 255, but "
        "input {} is {}; give it a .npy file",
        in_quotes(model.inputs()[input].name), to_string(type));
  }
  const auto size_or = [&](int64_t axis, int64_t fallback) {
    return type.dims[axis].is_static() ? type.dims[axis].value() : fallback;
  };
  const bool planar = axes->channel < axes->height;
  const int64_t channels = size_or(axes->channel, 3);
  const int64_t height = size_or(axes->height, photo.height);
  const int64_t width = size_or(axes->width, photo.width);
  const Image fitted =
      channels == 1 ? stretched(luma(photo), width, height) : stretched(photo, width, height);

  Shape shape = planar ? Shape{channels, height, width} : Shape{height, width, channels};
  if (type.dims.size() == 4) shape.insert(shape.begin(), 1);
  VKC_ASSIGN(const Tensor bytes, Tensor::from_values(shape, planar ? planes_of(fitted) : fitted.pixels));
  return cast_tensor(bytes, type.dtype);
}

}  // namespace vkc::cli

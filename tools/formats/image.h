// Picture files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/tensor.h"

namespace vkc::cli {

/// Rows from the top, with the channels of each pixel together.
struct Image {
  std::int64_t width = 0, height = 0, channels = 3;
  std::vector<std::uint8_t> pixels;

  static Image black(std::int64_t width, std::int64_t height, std::int64_t channels) {
    return {width, height, channels, std::vector<std::uint8_t>(width * height * channels)};
  }
  const std::uint8_t* at(std::int64_t x, std::int64_t y) const { return &pixels[(y * width + x) * channels]; }
  std::uint8_t* at(std::int64_t x, std::int64_t y) { return &pixels[(y * width + x) * channels]; }
};

/// Whether the bytes start as a PNG, JPEG, BMP or GIF does.
bool is_image(std::string_view bytes);

/// 8-bit RGB, turned upright as its EXIF orientation says. Alpha is dropped.
Result<Image> decode_image(std::string_view bytes);
Result<std::string> encode_png(const Image& image);

/// An RGB photo as an image input takes it: opaque uint8 [height, width, 4].
Result<Tensor> to_rgba(const Image& photo);
/// From uint8 [height, width], or [height, width, channels] with up to 4 channels.
Result<Image> to_picture(const Tensor& pixels);

}  // namespace vkc::cli

// How an image input or output lies on the GPU.
//
// An output is its dense rows and nothing else. An input is an ImageHeader, and from image_header_bytes on
// room for four bytes a pixel, which holds the caller's bytes in the format that they came in.
#pragma once

#include "vkc/dim.h"
#include "vkc/image.h"
#include "vkc/tensor.h"

namespace vkc {

/// Tells kernels where the pixels are; see shaders/image/pixels.glsl. Offsets are bytes after the header.
struct ImageHeader {
  enum class Kind : std::int32_t { rgba_words, bgra_words, colour_bytes, yuv_bytes };

  std::array<std::int32_t, 4> offsets;  ///< Of red, green, blue and alpha, or Y, U and V. No alpha is -1.
  std::array<std::int32_t, 4> row_strides;
  std::array<std::int32_t, 4> pixel_strides;
  std::array<float, 4> chroma_gains;  ///< V to red, U to green, V to green, U to blue.
  float luma_black, luma_gain;
  Kind kind;
  std::int32_t unused;
};

inline constexpr std::int64_t image_header_bytes = 256;

constexpr std::int64_t image_input_bytes(std::int64_t width, std::int64_t height) {
  return image_header_bytes + 4 * width * height;
}

/// The header of dense RGBA8 rows, which is what a kernel that fills an input writes after it.
ImageHeader rgba_header(std::int64_t width);

/// `rows` copies of `row_bytes` each. Where a plane has no gaps worth leaving out, it is one long row.
struct PlaneCopy {
  std::int64_t source_offset, source_stride;
  std::int64_t port_offset;  ///< From the start of the port, where the rows follow each other.
  std::int64_t row_bytes, rows;
};

/// What fills an input from memory of some layout: the header at byte 0, and then the copies.
struct ImageCopy {
  ImageHeader header;
  std::array<PlaneCopy, 3> planes;  ///< Those that the format lacks have no rows.
  std::int64_t port_bytes;          ///< How much of the port this fills.
};

// None of the following allocates, unless it fails.

/// Checks that `layout` is a valid input that lies within `source_bytes`.
Result<ImageCopy> plan_image_copy(const ImageLayout& layout, std::int64_t source_bytes);
Status check_image(const ImageView& image);
/// Fills an input of the image's size, and gives how many of its leading bytes now matter.
Result<std::int64_t> write_image_input(const ImageView& image, std::span<std::byte> port);
/// Copies an output of this type into the caller's rows, whose format and size must be the output's.
Status read_image_output(std::span<const std::byte> port, DType dtype, const Shape& shape,
                         const MutableImageView& image);

/// The format of an image output of this type, if it can be one.
std::optional<PixelFormat> image_output_format(DType dtype, std::size_t rank);
/// Of the first plane.
std::int64_t bytes_per_pixel(PixelFormat format);

/// A uint8 [H, W, 4] tensor as an image.
ImageView view_as_image(const Tensor& rgba);
/// The image as the graph sees it: uint8 [H, W, 4].
Result<Tensor> to_rgba(const ImageView& image);

}  // namespace vkc

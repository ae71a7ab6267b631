#include "image/image_port.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/errors.h"
#include "core/shapes.h"

namespace vkc {
namespace {

struct FormatFacts {
  std::string_view name;
  int planes;
  int64_t pixel_bytes, chroma_pixel_bytes;
  /// The plane of each channel of the header, or -1, and its byte within a pixel.
  std::array<int, 4> plane, byte;
};

/// In the order of PixelFormat.
constexpr std::array<FormatFacts, 10> formats = {{
    {"rgba8", 1, 4, 0, {0, 0, 0, 0}, {0, 1, 2, 3}},
    {"bgra8", 1, 4, 0, {0, 0, 0, 0}, {2, 1, 0, 3}},
    {"rgb8", 1, 3, 0, {0, 0, 0, -1}, {0, 1, 2}},
    {"bgr8", 1, 3, 0, {0, 0, 0, -1}, {2, 1, 0}},
    {"r8", 1, 1, 0, {0, 0, 0, -1}, {}},
    {"nv12", 2, 1, 2, {0, 1, 1, -1}, {0, 0, 1}},
    {"nv21", 2, 1, 2, {0, 1, 1, -1}, {0, 1, 0}},
    {"i420", 3, 1, 1, {0, 1, 2, -1}, {}},
    {"r32f", 1, 4, 0, {}, {}},
    {"rgba16f", 1, 8, 0, {}, {}},
}};

const FormatFacts& facts_of(PixelFormat format) { return formats[static_cast<size_t>(format)]; }

/// A plane with its defaults filled in.
struct Plane {
  int64_t offset, row_stride, pixel_stride;
  int64_t rows, row_bytes;

  int64_t bytes() const { return (rows - 1) * row_stride + row_bytes; }
};
using Planes = std::array<Plane, 3>;

/// The bytes that each plane may lie in, and whether those are its own.
struct Room {
  int64_t bytes;
  bool is_own = false;
};
using Rooms = std::array<Room, 3>;

Status check_format_and_size(const ImageLayout& layout) {
  constexpr int64_t most_pixels = (INT32_MAX - image_header_bytes) / 4;
  if (static_cast<size_t>(layout.format) >= formats.size()) {
    return invalid("{} is not a PixelFormat", static_cast<int>(layout.format));
  }
  if (layout.width < 1 || layout.height < 1 || layout.width > most_pixels / layout.height) {
    return invalid("expected an image of 1 to {} pixels, found {}x{}; set its width and height", most_pixels,
                   layout.width, layout.height);
  }
  return {};
}

Result<Plane> find_plane(const ImageLayout& layout, int index, int64_t default_offset, int64_t room) {
  const FormatFacts& facts = facts_of(layout.format);
  const ImagePlane& given = layout.planes[index];
  const int64_t step = index == 0 ? 1 : 2;
  const int64_t columns = div_up(layout.width, step);
  const int64_t pixel_bytes = index == 0 ? facts.pixel_bytes : facts.chroma_pixel_bytes;
  const int64_t widest = std::max<int64_t>(pixel_bytes, facts.planes == 1 ? 4 : 2);
  Plane plane = {.offset = given.offset.value_or(default_offset),
                 .pixel_stride = given.pixel_stride != 0 ? given.pixel_stride : pixel_bytes,
                 .rows = div_up(layout.height, step)};
  if (plane.pixel_stride < pixel_bytes || plane.pixel_stride > widest) {
    return invalid("plane {} of {}: expected a pixel stride of {} to {} bytes, found {}", index, facts.name,
                   pixel_bytes, widest, plane.pixel_stride);
  }
  plane.row_bytes = (columns - 1) * plane.pixel_stride + pixel_bytes;
  plane.row_stride = given.row_stride != 0 ? given.row_stride : columns * plane.pixel_stride;
  if (plane.row_stride < plane.row_bytes || plane.row_stride > INT32_MAX) {
    return invalid("plane {} of {}: a row takes {} bytes, but the row stride is {}; give it in bytes", index,
                   facts.name, plane.row_bytes, plane.row_stride);
  }
  if (plane.offset < 0 || plane.offset > room - plane.bytes()) {
    return invalid(
        "plane {} of a {}x{} {} image takes {} bytes from offset {}, but there are {} in all; check the "
        "format, size and strides",
        index, layout.width, layout.height, facts.name, plane.bytes(), plane.offset, room);
  }
  return plane;
}

Result<Planes> find_planes(const ImageLayout& layout, const Rooms& rooms) {
  VKC_TRY(check_format_and_size(layout));
  Planes planes = {};
  int64_t end = 0;
  for (int i = 0; i < facts_of(layout.format).planes; ++i) {
    VKC_ASSIGN(planes[i], find_plane(layout, i, rooms[i].is_own ? 0 : end, rooms[i].bytes));
    if (!rooms[i].is_own) end = planes[i].offset + planes[i].rows * planes[i].row_stride;
  }
  return planes;
}

void set_yuv_gains(const ImageLayout& layout, ImageHeader& header) {
  const bool is_601 = layout.matrix == YuvMatrix::bt601;
  const bool is_full = layout.range == YuvRange::full;
  const double red = is_601 ? 0.299 : 0.2126;
  const double blue = is_601 ? 0.114 : 0.0722;
  const double green = 1 - red - blue;
  const double gain = is_full ? 2 : 2 * 255.0 / 224;
  header.chroma_gains = {
      static_cast<float>(gain * (1 - red)), static_cast<float>(-gain * (1 - blue) * blue / green),
      static_cast<float>(-gain * (1 - red) * red / green), static_cast<float>(gain * (1 - blue))};
  header.luma_black = is_full ? 0 : 16;
  header.luma_gain = is_full ? 1 : 255.0F / 219;
}

/// `planes` are where the planes lie after the header.
ImageHeader header_of(const ImageLayout& layout, const Planes& planes) {
  using enum ImageHeader::Kind;
  const FormatFacts& facts = facts_of(layout.format);
  ImageHeader header = {.offsets = {-1, -1, -1, -1}, .kind = facts.planes > 1 ? yuv_bytes : colour_bytes};
  for (size_t channel = 0; channel < 4 && facts.plane[channel] >= 0; ++channel) {
    const Plane& plane = planes[facts.plane[channel]];
    header.offsets[channel] = static_cast<int32_t>(plane.offset + facts.byte[channel]);
    header.row_strides[channel] = static_cast<int32_t>(plane.row_stride);
    header.pixel_strides[channel] = static_cast<int32_t>(plane.pixel_stride);
  }
  if (facts.pixel_bytes == 4) header.kind = layout.format == PixelFormat::rgba8 ? rgba_words : bgra_words;
  if (header.kind == yuv_bytes) set_yuv_gains(layout, header);
  return header;
}

Result<ImageCopy> plan_copy(const ImageLayout& layout, const Rooms& rooms) {
  VKC_ASSIGN(Planes planes, find_planes(layout, rooms));
  const FormatFacts& facts = facts_of(layout.format);
  if (layout.format == PixelFormat::r32f || layout.format == PixelFormat::rgba16f) {
    return invalid("an image input takes 8-bit pixels, found {}; give floats to a tensor input", facts.name);
  }
  int64_t spare = 4 * layout.width * layout.height;
  for (const Plane& plane : planes) spare -= plane.rows * plane.row_bytes;
  ImageCopy copy = {.port_bytes = image_header_bytes};
  for (int i = 0; i < facts.planes; ++i) {
    Plane& plane = planes[i];
    PlaneCopy& rows = copy.planes[i];
    rows = {plane.offset, plane.row_stride, copy.port_bytes, plane.row_bytes, plane.rows};
    // The gaps come along if there is room for them, as one copy is quicker than many.
    if (const int64_t gaps = plane.bytes() - plane.rows * plane.row_bytes; gaps <= spare) {
      rows.row_bytes = plane.bytes();
      rows.rows = 1;
      spare -= gaps;
    }
    if (rows.rows > 1 || plane.rows == 1) plane.row_stride = plane.row_bytes;
    plane.offset = copy.port_bytes - image_header_bytes;
    copy.port_bytes += rows.rows * rows.row_bytes;
  }
  copy.header = header_of(layout, planes);
  return copy;
}

std::span<const std::byte> bytes_of_plane(const ImageView& image, size_t plane) {
  return plane == 0 || image.chroma_bytes[plane - 1].empty() ? image.bytes : image.chroma_bytes[plane - 1];
}

Result<ImageCopy> plan_copy(const ImageView& image) {
  Rooms rooms = {};
  for (size_t i = 0; i < rooms.size(); ++i) {
    rooms[i] = {std::ssize(bytes_of_plane(image, i)), i > 0 && !image.chroma_bytes[i - 1].empty()};
  }
  return plan_copy(image.layout, rooms);
}

std::array<uint8_t, 4> decode_pixel(const ImageHeader& header, const std::byte* pixels, int64_t x,
                                    int64_t y) {
  const bool is_yuv = header.kind == ImageHeader::Kind::yuv_bytes;
  std::array<uint8_t, 4> pixel = {0, 0, 0, 255};
  for (size_t channel = 0; channel < 4 && header.offsets[channel] >= 0; ++channel) {
    const int shift = is_yuv && channel > 0 ? 1 : 0;
    pixel[channel] =
        static_cast<uint8_t>(pixels[header.offsets[channel] + (y >> shift) * header.row_strides[channel] +
                                    (x >> shift) * header.pixel_strides[channel]]);
  }
  if (!is_yuv) return pixel;
  const float luma = std::max(static_cast<float>(pixel[0]) - header.luma_black, 0.0F) * header.luma_gain;
  const auto u = static_cast<float>(pixel[1] - 128);
  const auto v = static_cast<float>(pixel[2] - 128);
  const auto& gains = header.chroma_gains;
  const auto level = [&](float chroma) {
    return static_cast<uint8_t>(std::clamp(std::floor(luma + chroma + 0.5F), 0.0F, 255.0F));
  };
  return {level(gains[0] * v), level(gains[1] * u + gains[2] * v), level(gains[3] * u), 255};
}

}  // namespace

ImageHeader rgba_header(int64_t width) {
  return header_of({.format = PixelFormat::rgba8}, {{{.row_stride = 4 * width, .pixel_stride = 4}}});
}

Result<ImageCopy> plan_image_copy(const ImageLayout& layout, int64_t source_bytes) {
  return plan_copy(layout, {{{source_bytes}, {source_bytes}, {source_bytes}}});
}

Status check_image(const ImageView& image) { return plan_copy(image).status(); }

Result<int64_t> write_image_input(const ImageView& image, std::span<std::byte> port) {
  VKC_ASSIGN(const ImageCopy copy, plan_copy(image));
  if (copy.port_bytes > std::ssize(port)) {
    return invalid("a {}x{} image is larger than the input was prepared for", image.layout.width,
                   image.layout.height);
  }
  std::memcpy(port.data(), &copy.header, sizeof(copy.header));
  for (size_t i = 0; i < copy.planes.size(); ++i) {
    const PlaneCopy& plane = copy.planes[i];
    for (int64_t row = 0; row < plane.rows; ++row) {
      std::memcpy(&port[plane.port_offset + row * plane.row_bytes],
                  &bytes_of_plane(image, i)[plane.source_offset + row * plane.source_stride],
                  plane.row_bytes);
    }
  }
  return copy.port_bytes;
}

Status read_image_output(std::span<const std::byte> port, DType dtype, const Shape& shape,
                         const MutableImageView& image) {
  const ImageLayout& layout = image.layout;
  VKC_ASSIGN(const Planes planes,
             find_planes(layout, {{{std::ssize(image.bytes)}, {INT64_MAX}, {INT64_MAX}}}));
  const std::optional<PixelFormat> format = image_output_format(dtype, shape.size());
  if (!format) return invalid("it is a tensor, not an image; declare it with Builder::image_output");
  if (layout.format != *format || layout.width != shape[1] || layout.height != shape[0]) {
    return invalid("it is a {}x{} {} image, but the storage is {}x{} {}; make them agree", shape[1], shape[0],
                   facts_of(*format).name, layout.width, layout.height, facts_of(layout.format).name);
  }
  const Plane& plane = planes[0];
  const int64_t pixel_bytes = bytes_per_pixel(*format);
  const int64_t run = plane.pixel_stride == pixel_bytes ? layout.width : 1;
  for (int64_t y = 0; y < layout.height; ++y) {
    for (int64_t x = 0; x < layout.width; x += run) {
      std::memcpy(&image.bytes[plane.offset + y * plane.row_stride + x * plane.pixel_stride],
                  &port[(y * layout.width + x) * pixel_bytes], run * pixel_bytes);
    }
  }
  return {};
}

std::optional<PixelFormat> image_output_format(DType dtype, size_t rank) {
  if (dtype == u8 && rank == 3) return PixelFormat::rgba8;
  if (dtype == u8 && rank == 2) return PixelFormat::r8;
  if (dtype == f32 && rank == 2) return PixelFormat::r32f;
  if (dtype == f16 && rank == 3) return PixelFormat::rgba16f;
  return {};
}

int64_t bytes_per_pixel(PixelFormat format) { return facts_of(format).pixel_bytes; }

ImageView view_as_image(const Tensor& rgba) {
  return {{.width = rgba.shape()[1], .height = rgba.shape()[0]}, rgba.bytes()};
}

Result<Tensor> to_rgba(const ImageView& image) {
  VKC_ASSIGN(const ImageCopy copy, plan_copy(image));
  std::vector<std::byte> port(copy.port_bytes);
  VKC_TRY(write_image_input(image, port));
  VKC_ASSIGN(Tensor rgba, Tensor::zeros(u8, {image.layout.height, image.layout.width, 4}));
  uint8_t* next = rgba.mutable_values<uint8_t>().data();
  for (int64_t y = 0; y < image.layout.height; ++y) {
    for (int64_t x = 0; x < image.layout.width; ++x) {
      next = std::ranges::copy(decode_pixel(copy.header, &port[image_header_bytes], x, y), next).out;
    }
  }
  return rgba;
}

}  // namespace vkc

#include "formats/image.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>

#include "core/errors.h"
#include "core/shapes.h"

namespace vkc::cli {
namespace {

constexpr std::string_view png_magic = "\x89PNG";
constexpr std::string_view jpeg_magic = "\xff\xd8\xff";
constexpr int64_t max_pixels = 1 << 28;

std::string_view from(std::string_view bytes, size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

/// An unsigned field; 0 if it is not wholly there.
size_t field(std::string_view bytes, size_t offset, size_t width, bool big_endian = true) {
  if (from(bytes, offset).size() < width) return 0;
  size_t value = 0;
  for (size_t i = 0; i < width; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? i : width - 1 - i)]);
  }
  return value;
}

/// The TIFF structure in a JPEG's APP1 segment or a PNG's eXIf chunk; empty if there is none.
std::string_view find_exif(std::string_view file) {
  if (file.starts_with(jpeg_magic)) {
    constexpr size_t app1 = 0xffe1, start_of_scan = 0xffda;
    for (size_t at = 2; field(file, at, 1) == 0xff && field(file, at, 2) != start_of_scan;
         at += 2 + field(file, at + 2, 2)) {
      if (field(file, at, 2) == app1 && from(file, at + 4).starts_with("Exif")) return from(file, at + 10);
    }
  } else if (file.starts_with(png_magic)) {
    for (size_t at = 8; at < file.size(); at += 12 + field(file, at, 4)) {
      if (from(file, at + 4).starts_with("eXIf")) return from(file, at + 8);
    }
  }
  return {};
}

/// 1 is upright.
size_t exif_orientation(std::string_view exif) {
  constexpr size_t orientation_tag = 0x112, entry_size = 12;
  const bool big_endian = exif.starts_with("MM");
  const size_t directory = field(exif, 4, 4, big_endian);
  for (size_t i = 0, count = field(exif, directory, 2, big_endian); i < count; ++i) {
    const size_t entry = directory + 2 + i * entry_size;
    if (field(exif, entry, 2, big_endian) == orientation_tag) return field(exif, entry + 8, 2, big_endian);
  }
  return 1;
}

Image upright(const std::uint8_t* stored, int64_t width, int64_t height, size_t orientation) {
  const bool transposed = orientation >= 5 && orientation <= 8;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image image = transposed ? Image::black(height, width, 3) : Image::black(width, height, 3);
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      const int64_t column = from_right ? width - 1 - x : x;
      const int64_t row = from_bottom ? height - 1 - y : y;
      std::copy_n(stored + (row * width + column) * 3, 3, transposed ? image.at(y, x) : image.at(x, y));
    }
  }
  return image;
}

/// stb reads zeros past the end of some formats and reports success, so this notes when it gets there.
struct Source {
  std::string_view rest;
  bool overrun = false;

  static int read(void* user, char* target, int size) {
    Source& source = *static_cast<Source*>(user);
    source.overrun |= source.rest.empty() && size > 0;
    const size_t count = source.rest.copy(target, size);
    source.rest.remove_prefix(count);
    return static_cast<int>(count);
  }
  static void skip(void* user, int count) {
    Source& source = *static_cast<Source*>(user);
    source.rest = from(source.rest, count);
  }
  static int at_end(void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; }
};

}  // namespace

bool is_image(std::string_view bytes) {
  return bytes.starts_with(png_magic) || bytes.starts_with(jpeg_magic) || bytes.starts_with("BM") ||
         bytes.starts_with("GIF8");
}

Result<Image> decode_image(std::string_view bytes) {
  const stbi_io_callbacks callbacks = {Source::read, Source::skip, Source::at_end};
  int width = 0, height = 0, channels = 0;
  Source header{bytes};
  if (stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels) != 0 &&
      std::abs(int64_t{width} * height) > max_pixels) {
    return unsupported("expected at most {} pixels, found {}x{}; shrink the image", max_pixels, width,
                       height);
  }
  Source source{bytes};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 3), stbi_image_free);
  if (!pixels || source.overrun || width <= 0 || height <= 0) {
    const char* reason = pixels ? nullptr : stbi_failure_reason();
    return invalid("expected a whole image, found a truncated or damaged one ({}); copy or save it again",
                   reason != nullptr && !source.overrun ? reason : "it ends early");
  }
  return upright(pixels.get(), width, height, exif_orientation(find_exif(bytes)));
}

Result<std::string> encode_png(const Image& image) {
  std::string bytes;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  if (image.width * image.height > max_pixels ||
      stbi_write_png_to_func(append, &bytes, static_cast<int>(image.width), static_cast<int>(image.height),
                             static_cast<int>(image.channels), image.pixels.data(), 0) == 0) {
    return unsupported("a picture of {}x{} is too large to write as PNG", image.width, image.height);
  }
  return bytes;
}

Result<Tensor> to_rgba(const Image& photo) {
  std::vector<std::uint8_t> rgba(photo.width * photo.height * 4, 255);
  for (int64_t i = 0; i < photo.width * photo.height; ++i) std::copy_n(&photo.pixels[3 * i], 3, &rgba[4 * i]);
  return Tensor::from_values({photo.height, photo.width, 4}, rgba);
}

Result<Image> to_picture(const Tensor& pixels) {
  const Shape& shape = pixels.shape();
  const std::span<const std::uint8_t> values = pixels.values<std::uint8_t>();
  if (values.empty() || (shape.size() != 2 && (shape.size() != 3 || shape[2] > 4))) {
    return invalid("expected uint8 rows of pixels, found {}", to_string(type_of(pixels)));
  }
  return Image{shape[1], shape[0], shape.size() == 3 ? shape[2] : 1, {values.begin(), values.end()}};
}

}  // namespace vkc::cli

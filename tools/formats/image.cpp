#include "formats/image.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "core/errors.h"
#include "core/limits.h"
#include "core/shapes.h"
#include "core/text.h"
#include "formats/image_structure.h"

namespace vkc::cli {
namespace {

Image upright(const std::uint8_t* stored, int64_t width, int64_t height, int orientation) {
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
    source.rest.remove_prefix(std::min<size_t>(count, source.rest.size()));
  }
  static int at_end(void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; }
};

/// Xcode rewrites the PNGs of an app as premultiplied BGRA, which stb undoes only on request.
void configure_stb() {
  static std::once_flag done;
  std::call_once(done, [] {
    stbi_convert_iphone_png_to_rgb(1);
    stbi_set_unpremultiply_on_load(1);
  });
}

Status stb_failure() {
  const std::string_view reason =
      stbi_failure_reason() != nullptr ? stbi_failure_reason() : "no reason given";
  if (reason == "outofmem")
    return failure(StatusCode::out_of_memory, "out of memory for the image; shrink it");
  if (reason == "too large")
    return unsupported("the image is too large to decode: the limit is 16777216 pixels a side; shrink it");
  if (reason == "BMP RLE")
    return unsupported("expected an uncompressed BMP, found a compressed one; convert it to PNG");
  // The format allows a gap, such as an unused palette, and stb does not.
  if (reason == "bad offset")
    return unsupported("expected a BMP whose pixels follow its header, found a gap; convert it to PNG");
  return damaged_image(printable(reason));
}

}  // namespace

bool is_image(std::string_view bytes) {
  return bytes.starts_with(png_magic) || bytes.starts_with(jpeg_magic) || bytes.starts_with("BM") ||
         bytes.starts_with("GIF8");
}

Result<Image> decode_image(std::string_view bytes) {
  configure_stb();
  VKC_ASSIGN(const int orientation, check_image_structure(bytes));
  const stbi_io_callbacks callbacks = {Source::read, Source::skip, Source::at_end};
  int width = 0, height = 0, channels = 0;
  // A BMP that is stored from the top has a negative height.
  if (Source header{bytes}; stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels) != 0)
    VKC_TRY(check_image_size(std::abs(int64_t{width}), std::abs(int64_t{height})));
  // stb would fill all of such an image before it noticed.
  if (bytes.starts_with("BM") && std::abs(int64_t{width} * height) / 8 > std::ssize(bytes))
    return damaged_image("it ends early");
  Source source{bytes};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 3), stbi_image_free);
  if (source.overrun) return damaged_image("it ends early");
  if (!pixels) return stb_failure();
  if (width <= 0 || height <= 0) return damaged_image("it has no pixels");
  return upright(pixels.get(), width, height, orientation);
}

Result<std::string> encode_png(const Image& image) {
  std::string bytes;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  if (image.width * image.height > max_image_pixels ||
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

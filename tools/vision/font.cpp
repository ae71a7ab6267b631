#include "vision/font.h"

#include <stb_truetype.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "core/errors.h"
#include "core/files.h"
#include "core/shapes.h"

namespace vkc::cli {
namespace {

constexpr std::array usual_fonts = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",    // Debian, Ubuntu
    "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",  // Fedora
    "/usr/share/fonts/TTF/DejaVuSans.ttf",                // Arch
    "/system/fonts/Roboto-Regular.ttf",
    "/System/Library/Fonts/Supplemental/Arial.ttf",
    "C:/Windows/Fonts/arial.ttf",
};

Result<FileBytes> read_font() {
  if (const char* chosen = std::getenv("VKC_FONT")) return read_file(chosen).with_context("VKC_FONT");
  for (const char* path : usual_fonts) {
    if (Result<FileBytes> file = read_file(path)) return file;
  }
  return failure(StatusCode::io_error,
                 "found no font; install fonts-dejavu-core, or set VKC_FONT to a .ttf file");
}

/// stb_truetype trusts its file. This turns away one that was cut short, by the directory of its tables.
bool holds_its_tables(std::span<const std::byte> file, size_t directory) {
  constexpr size_t header = 12, entry_size = 16;
  const auto number = [&](size_t at, size_t width) {
    std::uint64_t value = 0;
    for (const std::byte byte : file.subspan(at, width)) value = value << 8 | std::to_integer<unsigned>(byte);
    return value;
  };
  if (directory + header > file.size()) return false;
  for (size_t i = 0; i < number(directory + 4, 2); ++i) {
    const size_t entry = directory + header + i * entry_size;
    if (entry + entry_size > file.size() || number(entry + 8, 4) + number(entry + 12, 4) > file.size())
      return false;
  }
  return true;
}

std::vector<int> code_points(std::string_view utf8) {
  std::vector<int> points;
  int missing = 0;
  for (const char letter : utf8) {
    const auto byte = static_cast<unsigned char>(letter);
    const int ones = std::countl_one(byte);
    if (ones == 1 && missing > 0) {
      points.back() = points.back() << 6 | (byte & 0x3f);
      --missing;
    } else {
      points.push_back(byte & (0x7f >> ones));
      missing = std::min(ones - 1, 3);
    }
  }
  return points;
}

}  // namespace

struct Font::Face {
  FileBytes file;
  stbtt_fontinfo info = {};
};

Result<Font> Font::find() {
  const auto face = std::make_shared<Face>();
  VKC_ASSIGN(face->file, read_font());
  const auto* bytes = reinterpret_cast<const unsigned char*>(face->file.bytes.data());
  constexpr size_t least_bytes = 1024;
  const int offset = face->file.bytes.size() < least_bytes ? -1 : stbtt_GetFontOffsetForIndex(bytes, 0);
  if (offset < 0 || !holds_its_tables(face->file.bytes, offset) ||
      stbtt_InitFont(&face->info, bytes, offset) == 0)
    return invalid("expected a whole TrueType font, found something else; set VKC_FONT to a .ttf file");
  Font font;
  font.face_ = face;
  return font;
}

Image Font::render(std::string_view text, int64_t height) const {
  const stbtt_fontinfo* info = &face_->info;
  const float scale = stbtt_ScaleForPixelHeight(info, static_cast<float>(height));
  const auto in_pixels = [scale](int units) { return std::lround(static_cast<float>(units) * scale); };
  const auto advance_of = [&](int point) {
    int advance = 0;
    stbtt_GetCodepointHMetrics(info, point, &advance, nullptr);
    return in_pixels(advance);
  };
  const std::vector<int> points = code_points(text);
  int64_t width = 0;
  for (const int point : points) width += advance_of(point);
  int ascent = 0;
  stbtt_GetFontVMetrics(info, &ascent, nullptr, nullptr);

  Image line = Image::black(width, height, 1);
  int64_t pen = 0;
  for (const int point : points) {
    int columns = 0, rows = 0, left = 0, top = 0;
    unsigned char* glyph = stbtt_GetCodepointBitmap(info, scale, scale, point, &columns, &rows, &left, &top);
    for (int i = 0; glyph != nullptr && i < columns * rows; ++i) {
      const int64_t x = pen + left + i % columns, y = in_pixels(ascent) + top + i / columns;
      if (x >= 0 && x < width && y >= 0 && y < height) *line.at(x, y) = std::max(*line.at(x, y), glyph[i]);
    }
    stbtt_FreeBitmap(glyph, nullptr);
    pen += advance_of(point);
  }
  return line;
}

}  // namespace vkc::cli

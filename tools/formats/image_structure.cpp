#include "formats/image_structure.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "core/errors.h"
#include "core/limits.h"

namespace vkc::cli {
namespace {

using std::size_t;
using std::uint32_t;

constexpr std::string_view exif_mark = {"Exif\0", 5};

std::string_view bytes_from(std::string_view bytes, size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

/// An unsigned field; 0 if it is not wholly there.
uint32_t field_at(std::string_view bytes, size_t offset, size_t width, bool big_endian = true) {
  if (bytes_from(bytes, offset).size() < width) return 0;
  uint32_t value = 0;
  for (size_t i = 0; i < width; ++i)
    value = value << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? i : width - 1 - i)]);
  return value;
}

/// `exif` is a TIFF structure, which may follow the mark and a byte of padding.
int exif_orientation(std::string_view exif) {
  constexpr size_t orientation_tag = 0x112, entry_size = 12, long_type = 4;
  if (exif.starts_with(exif_mark)) exif = bytes_from(exif, exif_mark.size() + 1);
  const bool big_endian = exif.starts_with("MM");
  const std::string_view directory = bytes_from(exif, field_at(exif, 4, 4, big_endian));
  for (size_t i = 0, count = field_at(directory, 0, 2, big_endian); i < count; ++i) {
    const std::string_view entry = bytes_from(directory, 2 + i * entry_size);
    if (field_at(entry, 0, 2, big_endian) != orientation_tag) continue;
    const size_t width = field_at(entry, 2, 2, big_endian) == long_type ? 4 : 2;
    return static_cast<int>(field_at(entry, 8, width, big_endian));
  }
  return 1;
}

/// zlib has this too, but cross builds take no library of the target's.
uint32_t png_crc(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<uint32_t, 256> entries = {};
    for (uint32_t byte = 0; byte < entries.size(); ++byte) {
      entries[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) entries[byte] = entries[byte] >> 1 ^ (entries[byte] & 1) * 0xedb88320;
    }
    return entries;
  }();
  uint32_t crc = ~0U;
  for (const char byte : bytes) crc = crc >> 8 ^ table[(crc ^ static_cast<unsigned char>(byte)) & 255];
  return ~crc;
}

Result<int> check_png(std::string_view file) {
  constexpr size_t framing = 12;  // A length, a type and a checksum.
  int orientation = 1;
  for (std::string_view rest = bytes_from(file, 8); rest.size() >= framing;) {
    const size_t length = field_at(rest, 0, 4);
    const std::string_view type = rest.substr(4, 4), data = rest.substr(8, length);
    if (type == "IHDR") VKC_TRY(check_image_size(field_at(data, 0, 4), field_at(data, 4, 4)));
    if (length > rest.size() - framing) break;
    if (type == "IEND") return orientation;
    // A chunk whose name starts in lower case may be left out.
    if (png_crc(rest.substr(4, 4 + length)) != field_at(rest, 8 + length, 4)) {
      if ((type[0] & 0x20) == 0 || type == "eXIf") return damaged_image("a checksum does not match");
    }
    if (type == "eXIf") orientation = exif_orientation(data);
    rest.remove_prefix(framing + length);
  }
  return damaged_image("it ends early");
}

/// What the segments of a JPEG have defined so far. stb takes whatever its memory holds for the rest.
class JpegTables {
 public:
  /// stb writes past its table if one has more than 256 codes.
  Status add_huffman(std::string_view data) {
    constexpr size_t header = 17;
    while (!data.empty()) {
      size_t codes = 0;
      for (size_t i = 1; i < header; ++i) codes += field_at(data, i, 1);
      if (codes > 256 || header + codes > data.size()) return damaged_image("a Huffman table is wrong");
      huffman_.set(field_at(data, 0, 1));
      data.remove_prefix(header + codes);
    }
    return {};
  }

  /// The high half of a table's first byte says whether its 64 entries have one byte or two.
  void add_quantization(std::string_view data) {
    for (; !data.empty(); data = bytes_from(data, field_at(data, 0, 1) < 16 ? 65 : 129))
      quantization_.set(field_at(data, 0, 1) & 15);
  }

  Status add_frame(std::string_view data, bool is_progressive) {
    is_progressive_ = is_progressive;
    for (size_t at = 6; at + 3 <= data.size(); at += 3) {
      if (unscanned_[field_at(data, at, 1)]) return damaged_image("two channels have the same number");
      unscanned_.set(field_at(data, at, 1));
      needed_quantization_.set(field_at(data, at + 2, 1));
    }
    return {};
  }

  /// A progressive scan holds either DC or AC coefficients, and one that refines DC has no codes.
  Status add_scan(std::string_view data) {
    constexpr uint32_t ac_class = 16;
    const size_t end = 1 + size_t{2} * field_at(data, 0, 1);
    const bool starts_at_dc = field_at(data, end, 1) == 0, refines = field_at(data, end + 2, 1) >= 16;
    const bool codes_dc = !is_progressive_ || (starts_at_dc && !refines);
    const bool codes_ac = !is_progressive_ || !starts_at_dc;
    for (size_t at = 1; at < end; at += 2) {
      const uint32_t chosen = field_at(data, at + 1, 1);
      if ((codes_dc && !huffman_[chosen >> 4]) || (codes_ac && !huffman_[ac_class + (chosen & 15)])) {
        return unsupported(
            "expected a JPEG with its Huffman tables, found one without, such as a frame of Motion JPEG; "
            "convert it to PNG");
      }
      if (codes_dc) unscanned_.reset(field_at(data, at, 1));
    }
    return {};
  }

  Status check_complete() const {
    if (unscanned_.any()) return damaged_image("a channel has no pixels");
    return (needed_quantization_ & ~quantization_).any() ? damaged_image("a quantization table is missing")
                                                         : Status();
  }

 private:
  /// By the byte that names a table or a channel.
  std::bitset<256> huffman_, quantization_, needed_quantization_, unscanned_;
  bool is_progressive_ = false;
};

constexpr uint32_t progressive_frame = 0xc2;

Status check_jpeg_frame(uint32_t marker, std::string_view data) {
  constexpr uint32_t first_arithmetic = 0xc9;
  if (marker <= progressive_frame && field_at(data, 0, 1) == 8)
    return check_image_size(field_at(data, 3, 2), field_at(data, 1, 2));
  return unsupported("expected a baseline or progressive JPEG of 8 bits, found {}; convert it",
                     marker >= first_arithmetic   ? "an arithmetic-coded one"
                     : marker > progressive_frame ? "a lossless or hierarchical one"
                                                  : "another depth");
}

Result<int> check_jpeg(std::string_view file) {
  constexpr uint32_t huffman = 0xc4, end = 0xd9, scan = 0xda, quantization = 0xdb, app1 = 0xe1;
  std::optional<int> orientation;
  JpegTables tables;
  for (size_t at = file.find('\xff', 2); at < file.size(); at = file.find('\xff', at + 1)) {
    const uint32_t marker = field_at(file, at + 1, 1);
    // A byte of a scan, a fill byte and a restart have no segment.
    if (marker == 0 || marker == 0xff || (marker & 0xf8) == 0xd0) continue;
    if (marker == end) {
      VKC_TRY(tables.check_complete());
      return orientation.value_or(1);
    }
    const size_t length = field_at(file, at + 2, 2);
    if (length < 2 || length > file.size() - at - 2) break;
    const std::string_view data = file.substr(at + 4, length - 2);
    if (marker == huffman) VKC_TRY(tables.add_huffman(data));
    if (marker == quantization) tables.add_quantization(data);
    // Of these sixteen, every fourth from the Huffman tables on is no frame.
    if ((marker & 0xf0) == 0xc0 && (marker < huffman || marker % 4 != 0)) {
      VKC_TRY(check_jpeg_frame(marker, data));
      VKC_TRY(tables.add_frame(data, marker == progressive_frame));
    }
    if (marker == app1 && !orientation && data.starts_with(exif_mark)) orientation = exif_orientation(data);
    if (marker == scan) VKC_TRY(tables.add_scan(data));
    at += 1 + length;
  }
  return damaged_image("it ends early");
}

}  // namespace

Status check_image_size(std::int64_t width, std::int64_t height) {
  if (width <= max_image_pixels / std::max<std::int64_t>(height, 1)) return {};
  return unsupported("an image of {}x{} is too large: the limit is {} pixels; shrink it", width, height,
                     max_image_pixels);
}

Status damaged_image(std::string_view sign) {
  return invalid("expected a whole image, found a truncated or damaged one ({}); copy or save it again",
                 sign);
}

Result<int> check_image_structure(std::string_view file) {
  return file.starts_with(png_magic) ? check_png(file) : file.starts_with(jpeg_magic) ? check_jpeg(file) : 1;
}

}  // namespace vkc::cli

// The chunks of a PNG and the segments of a JPEG. stb checks no checksum, trusts some tables and skips EXIF,
// so they are walked before it gets the file.
#pragma once

#include <cstdint>
#include <string_view>

#include "vkc/status.h"

namespace vkc::cli {

inline constexpr std::string_view png_magic = "\x89PNG";
inline constexpr std::string_view jpeg_magic = "\xff\xd8\xff";

Status check_image_size(std::int64_t width, std::int64_t height);
Status damaged_image(std::string_view sign);

/// Refuses a PNG or JPEG that is too large, damaged or of a kind that stb lacks. Gives its EXIF orientation,
/// which is 1 for an upright image and for any other format.
Result<int> check_image_structure(std::string_view file);

}  // namespace vkc::cli

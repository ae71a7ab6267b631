// The outer layer of a blob: a header, the encoded graph and the weights.
#pragma once

#include <span>
#include <vector>

#include "core/shapes.h"

namespace vkc {

/// What this vkc writes. It reads all earlier ones too.
inline constexpr uint32_t format_version = 1;

/// Of the weights within the file, and of each tensor within the weights.
inline constexpr int64_t weight_alignment = 64;

struct BlobSections {
  std::span<const std::byte> graph, weights;
};

std::vector<std::byte> pack_blob(const BlobSections& sections);
/// Checks the magic number, version, size and checksum.
Result<BlobSections> unpack_blob(std::span<const std::byte> bytes);

}  // namespace vkc

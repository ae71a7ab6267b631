#pragma once

#include <cstddef>
#include <span>

namespace vkc {

/// Whether these are a device cache, or what is left of one.
bool starts_like_cache(std::span<const std::byte> bytes);

}  // namespace vkc

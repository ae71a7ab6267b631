#pragma once

#include <array>
#include <cstdint>

namespace vkc {

/// A class's red, green and blue in PASCAL VOC, which deals its bits to them in turn, from their top bits
/// down.
constexpr std::array<std::uint8_t, 3> voc_colour(std::int64_t index) {
  std::array<std::uint8_t, 3> levels = {};
  for (int bit = 0; bit < 24 && index > 0; ++bit, index >>= 1)
    levels[bit % 3] |= (index & 1) << (7 - bit / 3);
  return levels;
}

}  // namespace vkc

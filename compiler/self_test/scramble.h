#pragma once

#include <bit>
#include <cstdint>

namespace vkc {

/// Pseudo-random bits that are the same on every machine: SplitMix64's finaliser, after each argument.
inline std::uint64_t scramble(std::int64_t position, double value) {
  std::uint64_t bits = 0;
  for (const std::uint64_t word :
       {static_cast<std::uint64_t>(position), std::bit_cast<std::uint64_t>(value)}) {
    bits = (bits ^ word) + 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
  }
  return bits;
}

}  // namespace vkc

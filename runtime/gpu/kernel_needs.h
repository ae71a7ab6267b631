// What a kernel asks of a device, read from its SPIR-V.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "vkc/status.h"

namespace vkc {

struct KernelNeeds {
  std::array<std::int64_t, 3> group_size = {};
  std::int64_t shared_bytes = 0;
  std::int64_t optional_capabilities = 0;  ///< How many it declares that need a feature or an extension.
};

/// `spirv` must be valid. Its specialization constants count at their defaults.
Result<KernelNeeds> needs_of(std::span<const std::uint32_t> spirv);

}  // namespace vkc

// What a SPIR-V module asks of those who run it.
#pragma once

#include <array>
#include <span>

#include "core/shapes.h"

namespace vkc {

struct ShaderInterface {
  struct Buffer {
    DType element;  ///< f32, i32 or u32.
    int64_t lanes;
    bool is_readonly;
  };
  struct PushScalar {
    std::string name;
    DType type;
    size_t word;
  };

  std::vector<Buffer> buffers;  ///< By binding number.
  std::vector<PushScalar> push;
  size_t push_words = 0;
  std::array<int64_t, 3> group_size = {};
  bool reads_group_count = false;
};

/// Refuses a module that is not valid, or that vkc cannot run on every Vulkan 1.1 device.
Result<ShaderInterface> reflect(std::span<const uint32_t> spirv);

}  // namespace vkc

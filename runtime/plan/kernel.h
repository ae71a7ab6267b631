// A compiled compute shader. The build generates one of these per variant of each file in shaders/.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace vkc {

/// How a kernel reaches a tensor. A texel is four floats.
enum class Storage { buffer, texel_buffer, image, uniform };

struct KernelBinding {
  Storage storage;
  bool writes;
};

struct Kernel {
  std::string_view name;
  Storage planes;  ///< Of its packed tensors.
  Storage weights;
  std::span<const std::uint32_t> spirv;
  std::span<const KernelBinding> bindings;  ///< By binding number, in set 0.
  std::uint32_t push_bytes;
};

}  // namespace vkc

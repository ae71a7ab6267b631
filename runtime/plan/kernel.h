// A compiled compute shader. The build generates one for each file in shaders/, and a second
// if the file has a faster path that needs an optional feature.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace vkc {

/// How a kernel reaches a tensor. A texel is four floats or four halves.
enum class Storage { buffer, texel_buffer, image, uniform };

struct KernelBinding {
  /// Packed planes and weights can lie in several storages, which a specialization constant picks.
  enum class Holds { fixed, planes, weights };

  Storage storage;  ///< If it is fixed.
  bool writes;
  Holds holds = Holds::fixed;
};

struct Kernel {
  enum class Extra { none, fp16_arithmetic, subgroup_arithmetic };

  std::string_view name;
  std::span<const std::uint8_t> packed_spirv;  ///< Of vkc's own kernels.
  std::span<const KernelBinding> bindings;     ///< By binding number, in set 0.
  std::uint32_t push_bytes;
  Extra extra = Extra::none;
  std::span<const std::uint32_t> foreign_spirv = {};  ///< Of a caller's shader.
};

std::vector<std::uint32_t> spirv_of(const Kernel& kernel);

}  // namespace vkc

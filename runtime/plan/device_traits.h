// What planning may know of a device.
#pragma once

#include <cstdint>

namespace vkc {

enum class GpuFamily { generic, adreno, mali, nvidia, amd, intel, lavapipe_22, lavapipe, swiftshader };

/// The defaults are the floor that every Vulkan 1.1 device meets. Limits that kernels never go past (128
/// invocations, 65,535 groups, 16 KiB shared, 4 storage buffers, 128 push bytes) are not listed.
struct DeviceTraits {
  GpuFamily family = GpuFamily::generic;
  std::int64_t max_buffer_bytes = 128 << 20;
  std::int64_t max_uniform_bytes = 16 << 10;
  std::int64_t max_texels = 65536;
  std::int64_t max_image_side = 4096;
  std::int64_t max_image_layers = 256;
  /// Lavapipe silently leaves its loops once an invocation has gone round this many times in all.
  std::int64_t max_loop_iterations = INT32_MAX;

  // Extras, each of which only opens a faster path.
  bool fp16_arithmetic = false;
  bool subgroup_arithmetic = false;
  /// Of a subgroup's square cooperative matrices of halves, summed in fp32: 16, 8, or 0 if there are none.
  int matrix_side = 0;
  int subgroup_size = 0;  ///< 0 unless it is known and fixed.
  int compute_units = 0;  ///< 0 unless the driver tells.
};

}  // namespace vkc

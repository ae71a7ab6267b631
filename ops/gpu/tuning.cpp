#include "gpu/tuning.h"

namespace vkc {
namespace {

/// A CPU runs a workgroup as a few SIMD vectors on one core: small groups waste less, barriers are dear, and
/// a tile that spills still beats more loads.
Tuning software(Storage planes, Storage weights, int conv_pixels, int conv_slices) {
  return {.planes = planes,
          .weights = weights,
          .prefers_halves = false,
          .fuses_attention = false,
          .rolls_epilogue = true,
          .group_size = 16,
          .max_team = 1,
          .busy_invocations = 64,
          .conv_pixels = conv_pixels,
          .conv_slices = conv_slices,
          .winograd_channels = 64,
          .depthwise_x = 3,
          .depthwise_y = 3,
          .depthwise_taps = 25,
          .pool_rows = 4,
          .pixel_slices = 8,
          .matmul_rows = 8,
          .matmul_quads = 2};
}

}  // namespace

// The software rows are measured (docs/performance.md). The phones' tiles are those at which Mesa's
// compilers do not spill. No row for hardware has been timed.
Tuning default_tuning(GpuFamily family) {
  using enum Storage;
  switch (family) {
    // It loads from a storage buffer one word of one lane at a time, but fetches texels whole.
    case GpuFamily::lavapipe_22: return software(texel_buffer, texel_buffer, 8, 2);
    // It loads a uniform address once for all lanes, and pays a function call for each texel fetch.
    // Larger tiles run no faster, and take longer to compile.
    case GpuFamily::lavapipe: {
      Tuning tuning = software(texel_buffer, uniform, 4, 4);
      tuning.depthwise_x = tuning.depthwise_y = 2;
      tuning.group_size = 8;
      tuning.conv_slice_lanes = false;
      return tuning;
    }
    case GpuFamily::swiftshader: return software(buffer, buffer, 4, 4);
    case GpuFamily::adreno:
      return {.planes = image,
              .weights = uniform,
              .half_arithmetic = true,
              .subgroups = true,
              .conv_pixels = 4,
              .conv_depth = 4,
              .winograd_channels = 128};
    // Shared memory is no faster than global, and larger fp32 tiles spill.
    case GpuFamily::mali:
      return {.weights = uniform,
              .half_arithmetic = true,
              .fuses_attention = false,
              .max_team = 16,
              .conv_half_pixels = 3,
              .conv_depth = 4,
              .conv_touches_source = true,
              .winograd_channels = 64,
              .winograd_by_rows = true,
              .depthwise_y = 1,
              .depthwise_taps = 3,
              .matmul_rows = 2};
    case GpuFamily::nvidia:
    case GpuFamily::amd:
      return {.subgroups = true,
              .group_size = 128,
              .max_team = 128,
              .busy_invocations = 32768,
              .conv_pixels = 4,
              .conv_depth = 16,
              .conv_unroll = 2,
              .pixel_slices = 1,
              .matmul_rows = 4};
    case GpuFamily::intel:
    case GpuFamily::generic: break;
  }
  return {};
}

}  // namespace vkc

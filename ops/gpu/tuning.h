// The choices that change speed and never results, with defaults for each family of GPU.
#pragma once

#include "plan/device_traits.h"
#include "plan/kernel.h"

namespace vkc {

struct Tuning {
  /// Of packed tensors. Where one does not fit the device's limits, a storage buffer takes over.
  Storage planes = Storage::buffer;
  /// Of convolution weights, likewise.
  Storage weights = Storage::buffer;

  /// Whether fp16 is the faster precision.
  bool prefers_halves = true;
  /// Whether fp16 layers also multiply and add in halves, on a device that can.
  bool half_arithmetic = false;

  int group_size = 64;  ///< A power of two, up to 128.
  int max_team = 64;    ///< The most invocations that share one row of a reduction; a power of two.
  /// Tiles shrink, and rows are shared, until a dispatch has about this many invocations.
  int busy_invocations = 2048;

  // The largest tiles; a layer gets a smaller one where that wastes less.
  int conv_pixels = 2;
  int conv_slices = 2;
  int depthwise_x = 2;
  int depthwise_y = 2;
  int depthwise_taps = 9;  ///< The most that are kept in registers at once.
  int pool_rows = 2;
  int pixel_slices = 4;
  int matmul_rows = 4;
  int matmul_quads = 1;
};

Tuning default_tuning(GpuFamily family);

}  // namespace vkc

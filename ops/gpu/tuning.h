// The choices that change speed, and results by no more than rounding, with defaults for each family of GPU.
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

  bool subgroups = false;  ///< Reductions use subgroup arithmetic, on a device that has it.
  /// A pipeline for each layer, with its sizes built in, in place of one that many layers share.
  bool freezes_sizes = false;
  bool fuses_attention = true;
  /// Convolutions finish their tile in a loop, which is far less code for the driver to compile.
  bool rolls_epilogue = false;

  int group_size = 64;  ///< A power of two, up to 128.
  int max_team = 64;    ///< The most invocations that share one row of a reduction; a power of two.
  /// Tiles shrink, and rows are shared, until a dispatch has about this many invocations.
  int busy_invocations = 2048;

  // The largest tiles; a layer gets a smaller one where that wastes less.
  int conv_pixels = 2;
  int conv_half_pixels = 0;  ///< In its place where halves leave registers free.
  int conv_slices = 2;
  int conv_depth = 1;   ///< The most invocations that share the input channels of a tile; a power of two.
  int conv_unroll = 1;  ///< Input slices that are loaded at once.
  /// Whether a workgroup may spread across slices, which gives its invocations different weights.
  bool conv_slice_lanes = true;
  /// Reads the source once before the loop, which makes some compilers keep its address in a register.
  bool conv_touches_source = false;
  /// Takes the pixels, slices and depth above as they are, whether or not the device is kept busy.
  bool conv_exact = false;
  /// An fp16 convolution whose sums have this many terms uses cooperative matrices, if there are any. 0: none
  /// does.
  int matrix_depth = 0;
  int matrix_columns = 2;
  /// A 3x3 convolution with this many channels, in and out, goes through Winograd's transform. 0: none does.
  int winograd_channels = 0;
  /// It goes through an image in bands of about this many 2x2 tiles, since a band takes four times its size.
  int winograd_band = 1024;
  bool winograd_by_rows = false;  ///< For a GPU whose registers do not hold a whole patch.
  /// A pointwise convolution with at most this many result slices does the depthwise one before it.
  int separable_slices = 0;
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

#include "conv/tiling.h"

namespace vkc {
namespace {

constexpr int64_t shared_vectors = 1024;

bool can_deepen(const Tuning& tuning, const DenseWork& work, const Tiling& tile) {
  return 2 * tile.depth_lanes <=
             std::min<int64_t>({tuning.conv_depth, tuning.group_size, work.input_slices}) &&
         tile.pixels * tile.slices * tuning.group_size <= shared_vectors;
}

/// Gives up loads saved for invocations gained, until the device is busy.
void spread(const Tuning& tuning, const DenseWork& work, Tiling& tile) {
  constexpr int64_t least_steps = 4;
  while (work.repeats * div_up(work.output_slices, tile.slices) * (work.pixels / tile.pixels) *
             tile.depth_lanes <
         tuning.busy_invocations) {
    if (tile.pixels <= work.pixels && can_deepen(tuning, work, tile) &&
        work.taps * work.input_slices >= 2 * least_steps * tile.depth_lanes) {
      tile.depth_lanes *= 2;
    } else if (tile.pixels > 1 &&
               (tile.pixels >= tile.slices || tile.pixels > work.pixels || tuning.conv_depth == 1)) {
      tile.pixels /= 2;
    } else if (tile.slices > 1 && tuning.conv_depth > 1) {
      tile.slices = even_tile(work.output_slices, tile.slices / 2);
    } else {
      return;
    }
  }
}

}  // namespace

Tiling choose_tiling(const Tuning& tuning, const DenseWork& work) {
  Tiling tile = {std::min<int64_t>(tuning.conv_pixels, work.pixels),
                 even_tile(work.output_slices, tuning.conv_slices), 1, tuning.conv_unroll};
  if (!tuning.conv_exact) spread(tuning, work, tile);
  while (tuning.conv_exact && can_deepen(tuning, work, tile)) tile.depth_lanes *= 2;
  while (tile.unroll > 1 && work.input_slices % (tile.unroll * tile.depth_lanes) != 0) --tile.unroll;

  const int64_t lanes = tuning.group_size / tile.depth_lanes;
  const auto with_pixel_lanes = [&](int64_t pixel_lanes) {
    Tiling next = tile;
    next.pixel_lanes = pixel_lanes;
    next.pixel_blocks = div_up(work.pixels, pixel_lanes * tile.pixels);
    next.slice_blocks = div_up(div_up(work.output_slices, tile.slices), lanes / pixel_lanes);
    return next;
  };
  // Wide rows of pixels load best; narrow them only to save over an eighth of the workgroups.
  Tiling best = with_pixel_lanes(lanes);
  for (int64_t pixel_lanes = lanes / 2; tuning.conv_slice_lanes && pixel_lanes >= 1; pixel_lanes /= 2) {
    const Tiling next = with_pixel_lanes(pixel_lanes);
    if (8 * next.pixel_blocks * next.slice_blocks < 7 * best.pixel_blocks * best.slice_blocks) best = next;
  }
  // Another tile is another pipeline to build, so it too must save over an eighth.
  const int64_t fewer = even_tile(div_up(work.pixels, best.pixel_lanes), best.pixels);
  if (!tuning.conv_exact && 8 * fewer < 7 * best.pixels) best.pixels = fewer;
  return best;
}

}  // namespace vkc

// How a dense convolution is shared among invocations; see shaders/conv/dense_tile.glsl.
#pragma once

#include "core/shapes.h"
#include "gpu/tuning.h"

namespace vkc {

/// `repeats` matrix products, of [pixels, input_slices] at each of `taps` to [pixels, output_slices].
struct DenseWork {
  int64_t repeats, pixels, taps, input_slices, output_slices;
};

struct Tiling {
  int64_t pixels, slices, depth_lanes, unroll;
  int64_t pixel_lanes, pixel_blocks, slice_blocks;
};

Tiling choose_tiling(const Tuning& tuning, const DenseWork& work);

/// Tiles of equal size, so that the last is not mostly empty.
inline int64_t even_tile(int64_t count, int64_t most) { return div_up(count, div_up(count, most)); }

}  // namespace vkc

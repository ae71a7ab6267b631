// The dispatches that only move elements, which many primitives are made of.
#pragma once

#include "gpu/epilogue.h"

namespace vkc {

/// Source and result have one shape.
void copy(PlanBuilder& plan, const View& source, const View& result);
void copy(PlanBuilder& plan, GpuTensor& source, const View& result);
void pack(PlanBuilder& plan, const View& source, const PackedResult& result);
void unpack(PlanBuilder& plan, const Packed& source, const View& result);

/// Picks `indices` along the middle axis of `source`. All three are contiguous.
void gather(PlanBuilder& plan, const View& source, const AxisSplit& split, const View& indices,
            DType index_type, const View& result);
/// Position i along `axis` of the result is position picks[i] of the contiguous `source`.
View pick_positions(PlanBuilder& plan, const View& source, size_t axis, const Ints& picks);

/// How many slices one invocation of shaders/common/pixel_tile.glsl takes.
int32_t pixel_tile_slices(const PlanBuilder& plan, const Extent& extent);

/// Dispatches a kernel that includes shaders/common/pixel_tile.glsl.
template <class Launch>
void dispatch_pixel_tiles(PlanBuilder& plan, Launch launch, const Extent& extent) {
  const int64_t pixels = extent.images * extent.pixels();
  launch.constants.tile_slices = pixel_tile_slices(plan, extent);
  plan.dispatch(launch, pixels * div_up(extent.slices(), launch.constants.tile_slices));
}

}  // namespace vkc

// Dense 2-D convolution with any stride, dilation, groups and padding. One invocation owns the tile that
// dense_tile.glsl describes. With ONE_TAP and no padding it is the 1x1 kernel: the tap loop and the bounds
// checks fold away, which leaves a matrix product.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "conv/dense_parameters.glsl"
#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);
#include "conv/dense_tile.glsl"

layout(constant_id = 36) const bool ONE_TAP = false;
layout(constant_id = 40) const bool TOUCHES_SOURCE = false;

// Mesa's compiler for Bifrost loads a buffer's address where it is first used, and so on each pass of a loop.
// This is an earlier use that it cannot drop, though no count is negative.
void touch_source() {
  sums[0].x = mix(sums[0].x, real4(LOAD(source, p.source, ivec2(0), p.source.first)).x, p.images < 0);
}

void main() {
  const Tile tile = find_tile();
  const int image = int(tile.rest);
  if (is_idle(tile, image)) return;

  ivec2 at[TILE_PIXELS], corners[TILE_PIXELS];
  find_pixels(tile, at);
  start_from_bias(tile);
  if (TOUCHES_SOURCE) touch_source();
  if (ONE_TAP) {
    find_corners(at, corners);
    add_tap(tile, image, 0, corners, ivec2(0));
  } else {
    // One loop, as each level of nesting costs a software driver a copy of the tile. The corners are found
    // again for each tap, since keeping them makes Mali spill.
    ivec2 place = ivec2(0);
    for (int tap = 0; tap < p.kernel.x * p.kernel.y; ++tap) {
      find_corners(at, corners);
      add_tap(tile, image, tap, corners, place * p.dilation);
      place = place.x + 1 == p.kernel.x ? ivec2(0, place.y + 1) : ivec2(place.x + 1, place.y);
    }
  }
  finish_tile(tile, image, at);
}

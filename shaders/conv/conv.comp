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

void main() {
  const Tile tile = find_tile();
  const int image = int(tile.rest);
  if (is_idle(tile, image)) return;

  ivec2 at[TILE_PIXELS], corners[TILE_PIXELS];
  find_pixels(tile, at, corners);
  start_from_bias(tile);
  if (ONE_TAP) {
    add_tap(tile, image, 0, corners, ivec2(0));
  } else {
    for (int y = 0; y < p.kernel.y; ++y) {
      for (int x = 0; x < p.kernel.x; ++x) add_tap(tile, image, y * p.kernel.x + x, corners, ivec2(x, y) * p.dilation);
    }
  }
  finish_tile(tile, image, at);
}

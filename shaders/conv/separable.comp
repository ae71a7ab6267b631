// A depthwise convolution, its activation and the pointwise convolution after it, so that the tensor
// between them is never stored. One invocation owns the tile of dense_tile.glsl and works out its inputs,
// which pays while the result has few enough slices that few tiles repeat that work.
//
// The window in the push constants is the depthwise one. Its weights of one slice: the bias, then the taps.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "conv/dense_parameters.glsl"
#include "program/epilogue.glsl"
#include "program/prologue.glsl"

DECLARE_PACKED_SOURCE(1, source);

layout(constant_id = 40) const int KERNEL_X = 3;
layout(constant_id = 41) const int KERNEL_Y = 3;

vec4 depthwise(const ivec2 corner, const int plane, const int slice) {
  const int first_weight = p.depthwise_weight + slice * (1 + KERNEL_X * KERNEL_Y);
  vec4 sum = weight(first_weight);
  UNROLLED(y, KERNEL_Y) UNROLLED(x, KERNEL_X) {
    const ivec2 at = corner + ivec2(x, y) * p.dilation;
    sum = fma(LOAD_PADDED(source, p.source, at, plane), weight(first_weight + 1 + y * KERNEL_X + x), sum);
  }
  return run_prologue(sum);
}

#define LOAD_INPUT depthwise
#include "conv/dense_tile.glsl"

void main() {
  const Tile tile = find_tile();
  const int image = int(tile.rest);
  if (is_idle(tile, image)) return;

  ivec2 at[TILE_PIXELS], corners[TILE_PIXELS];
  find_pixels(tile, at);
  start_from_bias(tile);
  find_corners(at, corners);
  add_tap(tile, image, 0, corners, ivec2(0));
  finish_tile(tile, image, at);
}

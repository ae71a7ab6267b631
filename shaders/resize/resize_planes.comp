// Nearest and bilinear resizing of packed tensors. One invocation owns one output pixel in TILE_SLICES
// slices, so the lookup of its sources is paid once for all of them.
//
// Weights: for each output column, then each row: two source positions and the second one's share.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  int images;
  int slices;
  int first_weight;
} p;

#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);

layout(constant_id = 31) const bool BLENDS = true;

// A source without a share must stay out, since infinity times 0 is NaN.
vec4 blend(const vec4 a, const vec4 b, const float share) {
  return mix(a * (1.0 - share) + b * share, a, bvec4(share == 0.0));
}

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.images, p.slices);
  const vec4 column = weight(p.first_weight + tile.at.x);
  const vec4 row = weight(p.first_weight + p.result.width + tile.at.y);
  const ivec2 xs = ivec2(column.xy), ys = ivec2(row.xy);
  FOR_EACH_SLICE(tile, slice) {
    const int plane = plane_of(p.source, tile.image, slice);
#define CORNER(i, j) LOAD(source, p.source, ivec2(xs[i], ys[j]), plane)
    vec4 value = CORNER(0, 0);
    if (BLENDS) value = blend(blend(value, CORNER(1, 0), column.z), blend(CORNER(0, 1), CORNER(1, 1), column.z), row.z);
    finish(tile.image, slice, tile.at, value);
  }
}

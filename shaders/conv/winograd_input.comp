// The first step of Winograd's F(2x2, 3x3): each 4x4 patch of the source becomes sixteen values, which go to
// sixteen groups of planes. One invocation owns one patch in a few slices, since each value mixes four
// pixels of the patch and none of another channel.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  ivec2 pad;
  int images;
  int slices;
} p;

layout(constant_id = 31) const bool BY_ROWS = false;

DECLARE_PACKED_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, source);

// Halved, so that halves hold the result if they held the source. The last step makes up for it.
vec4[4] transformed(const vec4 a, const vec4 b, const vec4 c, const vec4 d) {
  return vec4[](0.5 * (a - c), 0.5 * (b + c), 0.5 * (c - b), 0.5 * (b - d));
}

vec4 load_point(const PixelTile tile, const int slice, const int x, const int y) {
  const ivec2 at = 2 * tile.at - p.pad + ivec2(x, y);
  return LOAD_PADDED(source, p.source, at, plane_of(p.source, tile.image, slice));
}

void store_point(const PixelTile tile, const int slice, const int x, const int y, const vec4 value) {
  STORE(result, p.result, tile.at, plane_of(p.result, tile.image, (y * 4 + x) * p.slices + slice), value);
}

void transform_whole(const PixelTile tile, const int slice) {
  vec4 rows[4][4];
  UNROLLED(y, 4) {
    vec4 row[4];
    UNROLLED(x, 4) row[x] = load_point(tile, slice, x, y);
    rows[y] = transformed(row[0], row[1], row[2], row[3]);
  }
  UNROLLED(x, 4) {
    const vec4 column[4] = transformed(rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
    UNROLLED(y, 4) store_point(tile, slice, x, y, column[y]);
  }
}

// Twice the loads, in a quarter of the registers. The result's rows are 0 - 2, 1 + 2, 2 - 1 and 1 - 3.
void transform_by_rows(const PixelTile tile, const int slice) {
  [[dont_unroll]] for (int y = 0; y < 4; ++y) {
    const ivec2 pair = y == 3 ? ivec2(1, 3) : ivec2(y, y == 2 ? 1 : 2);
    vec4 row[4];
    UNROLLED(x, 4) {
      row[x] = 0.5 * load_point(tile, slice, x, pair.x) + (y == 1 ? 0.5 : -0.5) * load_point(tile, slice, x, pair.y);
    }
    row = transformed(row[0], row[1], row[2], row[3]);
    UNROLLED(x, 4) store_point(tile, slice, x, y, row[x]);
  }
}

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.images, p.slices);
  FOR_EACH_SLICE(tile, slice) {
    if (BY_ROWS) {
      transform_by_rows(tile, slice);
    } else {
      transform_whole(tile, slice);
    }
  }
}

// The last step of Winograd's F(2x2, 3x3): sixteen products, one from each group of planes, become 2x2
// pixels of the result. One invocation owns those in a few slices, so each product is loaded once.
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
  int first_bias;
  int first_row;  // Of the result, for this band of tiles.
} p;

#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);

vec4[2] transformed(const vec4 a, const vec4 b, const vec4 c, const vec4 d) { return vec4[](a + b + c, b - c - d); }

void main() {
  const PixelTile tile = find_pixel_tile(p.source, p.images, p.slices);
  FOR_EACH_SLICE(tile, slice) {
    vec4 rows[4][2];
    UNROLLED(y, 4) {
      vec4 row[4];
      UNROLLED(x, 4) row[x] = LOAD(source, p.source, tile.at, plane_of(p.source, tile.image, (y * 4 + x) * p.slices + slice));
      rows[y] = transformed(row[0], row[1], row[2], row[3]);
    }
    const vec4 bias = weight(p.first_bias + slice);
    UNROLLED(x, 2) {
      const vec4 column[2] = transformed(rows[0][x], rows[1][x], rows[2][x], rows[3][x]);
      UNROLLED(y, 2) {
        const ivec2 at = 2 * tile.at + ivec2(x, p.first_row + y);
        if (contains(p.result, at)) finish(tile.image, slice, at, 4.0 * column[y] + bias);
      }
    }
  }
}

// Depthwise convolution. One invocation owns TILE_X by TILE_Y outputs of one slice. They are chosen so that
// their windows overlap (neighbours, or a dilation apart), and each input is then loaded once for the whole
// tile: 24 loads for a 2x4 tile of a 3x3 kernel, not 72.
//
// A kernel too large for the registers is taken in bands of one row, with a tile of one row.
//
// Weights of one slice: the bias, then the taps.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  ivec2 stride;
  ivec2 dilation;
  ivec2 pad;
  ivec2 spacing;  // Between the outputs of a tile.
  ivec2 tiles;
  int images;
  int slices;
  int groups_per_plane;
  int bands;
  int first_weight;
} p;

#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);

layout(constant_id = 30) const int TILE_X = 1;
layout(constant_id = 31) const int TILE_Y = 1;
layout(constant_id = 32) const int KERNEL_X = 3;
layout(constant_id = 33) const int KERNEL_Y = 3;  // Of one band.
// How many taps further on the window of the tile's next output starts.
layout(constant_id = 34) const int STEP_X = 1;
layout(constant_id = 35) const int STEP_Y = 1;
// Whether a workgroup stays within one plane, which makes its weight loads uniform.
layout(constant_id = 36) const bool GROUP_IN_PLANE = false;
layout(constant_id = 37) const bool IN_BANDS = false;

const int SPAN_X = (TILE_X - 1) * STEP_X + KERNEL_X;
const int SPAN_Y = (TILE_Y - 1) * STEP_Y + KERNEL_Y;

vec4 sums[TILE_X * TILE_Y];

void add_band(const int plane, const ivec2 corner, const int first_tap) {
  vec4 taps[KERNEL_X * KERNEL_Y];
  UNROLLED(i, KERNEL_X * KERNEL_Y) taps[i] = weight(first_tap + i);
  UNROLLED(y, SPAN_Y) {
    vec4 row[SPAN_X];
    UNROLLED(x, SPAN_X) {
      const ivec2 at = corner + ivec2(x, y) * p.dilation;
      row[x] = LOAD_PADDED(source, p.source, at, plane);
    }
    UNROLLED(ty, TILE_Y) {
      const int tap_y = y - ty * STEP_Y;
      if (tap_y >= 0 && tap_y < KERNEL_Y) {
        UNROLLED(tx, TILE_X) UNROLLED(tap_x, KERNEL_X) {
          const vec4 tap = taps[clamp(tap_y, 0, KERNEL_Y - 1) * KERNEL_X + tap_x];
          sums[ty * TILE_X + tx] = fma(row[tx * STEP_X + tap_x], tap, sums[ty * TILE_X + tx]);
        }
      }
    }
  }
}

void main() {
  uint plane = GROUP_IN_PLANE ? uint(group_index()) : global_index();
  uint index = uint(GROUP_IN_PLANE ? take_digit(plane, p.groups_per_plane) * GROUP_SIZE + local_index()
                                   : take_digit(plane, p.tiles.x * p.tiles.y));
  const int slice = take_digit(plane, p.slices);
  const int image = int(plane);
  if (image >= p.images) return;

  ivec2 tile;
  tile.x = take_digit(index, p.tiles.x);
  tile.y = int(index);
  const ivec2 block = ivec2(uvec2(tile) / uvec2(p.spacing));
  const ivec2 first = tile + block * p.spacing * ivec2(TILE_X - 1, TILE_Y - 1);
  const ivec2 corner = first * p.stride - p.pad;

  const int first_weight = p.first_weight + slice * (1 + KERNEL_X * KERNEL_Y * p.bands);
  const int source_plane = plane_of(p.source, image, slice);
  const vec4 bias = weight(first_weight);
  UNROLLED(i, TILE_X * TILE_Y) sums[i] = bias;
  if (IN_BANDS) {
    for (int band = 0; band < p.bands; ++band) {
      add_band(source_plane, corner + ivec2(0, band * p.dilation.y), first_weight + 1 + band * KERNEL_X);
    }
  } else {
    add_band(source_plane, corner, first_weight + 1);
  }

  if (ROLLS_EPILOGUE) {
    ROLLED(next, TILE_X * TILE_Y) {
      vec4 sum = sums[0];
      UNROLLED(i, TILE_X * TILE_Y) sum = mix(sum, sums[i], bvec4(i == next));
      const ivec2 at = first + ivec2(next % TILE_X, next / TILE_X) * p.spacing;
      if (contains(p.result, at)) finish(image, slice, at, sum);
    }
  } else {
    UNROLLED(ty, TILE_Y) UNROLLED(tx, TILE_X) {
      const ivec2 at = first + ivec2(tx, ty) * p.spacing;
      if (contains(p.result, at)) finish(image, slice, at, sums[ty * TILE_X + tx]);
    }
  }
}

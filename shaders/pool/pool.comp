// Max and average pooling. One invocation owns a column of TILE_Y outputs of one slice. It reduces each
// input row across the window once and hands that to every output whose window holds the row, so
// overlapping windows share their loads.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  ivec2 kernel;
  ivec2 stride;
  ivec2 dilation;
  ivec2 pad;
  ivec2 counted_begin;  // The positions that an average divides by.
  ivec2 counted_end;
  int images;
  int slices;
  int row_step;  // How many taps further down the window of the tile's next output starts.
} p;

#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);

layout(constant_id = 30) const int TILE_Y = 1;
layout(constant_id = 31) const bool AVERAGE = false;

vec4 identity() { return vec4(AVERAGE ? 0.0 : -INFINITY); }
vec4 combine(const vec4 a, const vec4 b) { return AVERAGE ? a + b : max_or_nan(a, b); }

// How many taps of a window that starts at `corner` lie before `limit`.
ivec2 taps_before(const ivec2 corner, const ivec2 limit) {
  return (max(limit - corner, 0) + p.dilation - 1) / p.dilation;
}

void main() {
  uint index = global_index();
  ivec2 first;
  first.x = take_digit(index, p.result.width);
  first.y = take_digit(index, (p.result.height + TILE_Y - 1) / TILE_Y) * TILE_Y;
  const int slice = take_digit(index, p.slices);
  const int image = int(index);
  if (image >= p.images) return;

  const ivec2 corner = first * p.stride - p.pad;
  const ivec2 begin = taps_before(corner, ivec2(0));
  const ivec2 end = min(taps_before(corner, size_of(p.source)), p.kernel + ivec2(0, (TILE_Y - 1) * p.row_step));
  vec4 totals[TILE_Y];
  UNROLLED(i, TILE_Y) totals[i] = identity();
  for (int y = begin.y; y < end.y; ++y) {
    vec4 row = identity();
    for (int x = begin.x; x < end.x; ++x) {
      const ivec2 at = corner + ivec2(x, y) * p.dilation;
      row = combine(row, LOAD(source, p.source, at, plane_of(p.source, image, slice)));
    }
    UNROLLED(i, TILE_Y) {
      totals[i] = mix(totals[i], combine(totals[i], row), bvec4(uint(y - i * p.row_step) < uint(p.kernel.y)));
    }
  }

  UNROLLED(i, TILE_Y) {
    const ivec2 at = first + ivec2(0, i);
    if (AVERAGE) {
      const ivec2 window = at * p.stride - p.pad;
      const ivec2 counted = min(taps_before(window, p.counted_end), p.kernel) - taps_before(window, p.counted_begin);
      totals[i] /= float(max(counted.x, 1)) * float(max(counted.y, 1));
    }
    if (at.y < p.result.height) finish(image, slice, at, totals[i]);
  }
}

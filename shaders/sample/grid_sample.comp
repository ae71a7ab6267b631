// Interpolates [N, C, up to three axes] at the points of a grid. One invocation owns one point in four
// channels, which share its taps. Whatever the grid holds, reads stay within the source.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/floats.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int grid_start;
  int images;
  int channels;
  int points;    // In one image.
  int sizes[3];  // From the innermost axis outward, like the coordinates.
} p;

layout(constant_id = 30) const int RANK = 2;
layout(constant_id = 31) const int TAPS = 2;  // Along one axis: nearest, linear or cubic.
layout(constant_id = 32) const bool PADS_WITH_ZEROS = true;
layout(constant_id = 33) const bool REFLECTS = false;
layout(constant_id = 34) const bool NORMALISED = true;
layout(constant_id = 35) const bool BETWEEN_CENTRES = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, grid);

struct Taps {
  ivec4 indices;  // -1 for a zero.
  vec4 weights;
};

float pixel_position(const float coordinate, const int size) {
  const float farthest = float(1 << 30);
  // Not fused, so that a point halfway between two pixels goes the same way on every device.
  precise float position = coordinate;
  if (NORMALISED && BETWEEN_CENTRES) position = (coordinate + 1.0) * float(size - 1) * 0.5;
  if (NORMALISED && !BETWEEN_CENTRES) position = ((coordinate + 1.0) * float(size) - 1.0) * 0.5;
  return is_nan(vec4(position)).x ? -farthest : clamp(position, -farthest, farthest);
}

ivec4 padded(const ivec4 indices, const int size) {
  if (PADS_WITH_ZEROS) return mix(ivec4(-1), indices, lessThan(uvec4(indices), uvec4(size)));
  if (!REFLECTS) return clamp(indices, 0, size - 1);
  const int repeated = BETWEEN_CENTRES ? 0 : 1, period = max(2 * (size - 1 + repeated), 1);
  const ivec4 phases = ivec4(uvec4(mix(indices, -indices - repeated, lessThan(indices, ivec4(0)))) % uint(period));
  return min(phases, period - repeated - phases);
}

// Keys' cubic with a = -0.75.
vec4 cubic_weights(const float t) {
  const vec2 near = vec2(t, 1.0 - t);
  const vec2 inner = (1.25 * near - 2.25) * near * near + 1.0, outer = -0.75 * near * near.yx * near.yx;
  return vec4(outer.x, inner, outer.y);
}

Taps taps_along(const int axis, const int point) {
  if (axis >= RANK) return Taps(ivec4(0), vec4(1.0));
  const float position = pixel_position(uintBitsToFloat(grid[p.grid_start + point * RANK + axis]), p.sizes[axis]);
  const float whole = TAPS == 1 ? roundEven(position) : floor(position), t = position - whole;
  return Taps(padded(int(whole) - (TAPS - 1) / 2 + ivec4(0, 1, 2, 3), p.sizes[axis]),
              TAPS == 1 ? vec4(1.0) : TAPS == 2 ? vec4(1.0 - t, t, 0.0, 0.0) : cubic_weights(t));
}

void main() {
  uint index = global_index();
  const int point = take_digit(index, p.points);
  const int channel = take_digit(index, (p.channels + 3) / 4) * 4;
  if (index >= uint(p.images)) return;
  const int image = int(index), plane = image * p.channels + channel, count = p.channels - channel;
  const int pixels = p.sizes[0] * p.sizes[1] * p.sizes[2], own = image * p.points + point;

  const Taps x = taps_along(0, own), y = taps_along(1, own), z = taps_along(2, own);
  vec4 sum = vec4(0.0);
  for (int k = 0; k < (RANK > 2 ? TAPS : 1); ++k) {
    UNROLLED(j, RANK > 1 ? TAPS : 1) UNROLLED(i, TAPS) {
      const ivec3 at = ivec3(x.indices[i], y.indices[j], z.indices[k]), held = max(at, 0);
      const int start = p.source_start + plane * pixels + (held.z * p.sizes[1] + held.y) * p.sizes[0] + held.x;
      const vec4 values = uintBitsToFloat(LOAD_QUAD(source, start, pixels, count));
      sum += mix(vec4(0.0), values, bvec4(at == held)) * (x.weights[i] * y.weights[j] * z.weights[k]);
    }
  }
  const uvec4 words = floatBitsToUint(sum);
  STORE_QUAD(result, p.result_start + plane * p.points + point, p.points, count, words);
}

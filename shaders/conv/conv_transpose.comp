// Transposed convolution, as a gather. Outputs a stride apart (one "phase") are reached by the same taps,
// so each workgroup takes pixels of one phase and is an ordinary convolution over those taps, with the
// tile of dense_tile.glsl. No work is spent on the zeros between input pixels.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "conv/dense_parameters.glsl"
#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);
#include "conv/dense_tile.glsl"

// Whether a tap reaches outputs of this phase, and if so from how far in the source.
bool reaches(const int phase, const int tap, const int axis, out int shift) {
  const int distance = phase + p.pad[axis] - tap * p.dilation[axis];
  shift = distance / p.stride[axis];
  return shift * p.stride[axis] == distance;
}

void main() {
  Tile tile = find_tile();
  const ivec2 phases = min(p.stride, size_of(p.result));
  ivec2 phase;
  phase.x = take_digit(tile.rest, phases.x);
  phase.y = take_digit(tile.rest, phases.y);
  const int image = int(tile.rest);
  if (is_idle(tile, image)) return;

  const ivec2 cells = (size_of(p.result) + p.stride - 1) / p.stride;
  ivec2 at[TILE_PIXELS], corners[TILE_PIXELS];
  UNROLLED(i, TILE_PIXELS) {
    uint cell = uint(tile.pixel + i * PIXEL_LANES);
    corners[i].x = take_digit(cell, cells.x);
    corners[i].y = min(int(cell), cells.y);
    at[i] = corners[i] * p.stride + phase;
  }

  start_from_bias(tile);
  ivec2 shift;
  for (int y = 0; y < p.kernel.y; ++y) {
    if (!reaches(phase.y, y, 1, shift.y)) continue;
    for (int x = 0; x < p.kernel.x; ++x) {
      if (reaches(phase.x, x, 0, shift.x)) add_tap(tile, image, y * p.kernel.x + x, corners, shift);
    }
  }
  finish_tile(tile, image, at);
}

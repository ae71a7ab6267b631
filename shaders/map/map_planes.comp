// Runs a program on up to three packed tensors, with broadcasting. One invocation owns a pixel tile.
#version 450
#define ALL_OPERATIONS
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"
#include "program/operand.glsl"
#include "program/program.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes operands[3];
  int images;
  int slices;
} p;

layout(constant_id = 31) const int OPERANDS = 1;
layout(constant_id = 32) const int BROADCAST_0 = 0;
layout(constant_id = 33) const int BROADCAST_1 = 0;
layout(constant_id = 34) const int BROADCAST_2 = 0;

DECLARE_PACKED_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, first);
DECLARE_PACKED_SOURCE(2, second);
DECLARE_PACKED_SOURCE(3, third);

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.images, p.slices);
  FOR_EACH_SLICE(tile, slice) {
    const vec4 a = LOAD_OPERAND(first, p.operands[0], BROADCAST_0, tile.image, slice, tile.at);
    vec4 b = vec4(0.0), c = vec4(0.0);
    if (OPERANDS > 1) b = LOAD_OPERAND(second, p.operands[1], BROADCAST_1, tile.image, slice, tile.at);
    if (OPERANDS > 2) c = LOAD_OPERAND(third, p.operands[2], BROADCAST_2, tile.image, slice, tile.at);
    const vec4 value = run_float_program(a, b, c, vec4(0.0));
    STORE(result, p.result, tile.at, plane_of(p.result, tile.image, slice), value);
  }
}

// How a kernel with a packed result ends: it runs the fused program on each vector and stores it. The
// program's registers are the kernel's value, one operand tensor and two per-channel constants, which lie
// at the start of the weights. Expects push constants `p` with `result` and `operand`.
#include "common/weights.glsl"
#include "program/operand.glsl"
#include "program/program.glsl"

DECLARE_PACKED_RESULT(0, result);
DECLARE_PACKED_SOURCE(2, operand);

layout(constant_id = 27) const int OPERAND_BROADCAST = 0;
layout(constant_id = 28) const bool HAS_OPERAND = false;
layout(constant_id = 29) const int CHANNEL_CONSTANTS = 0;
// Whether a tile is finished in a loop, with one copy of the program and the store.
layout(constant_id = 48) const bool ROLLS_EPILOGUE = false;

void finish(const int image, const int slice, const ivec2 at, const vec4 value) {
  vec4 other = vec4(0.0), first_constant = vec4(0.0), second_constant = vec4(0.0);
  if (HAS_OPERAND) other = LOAD_OPERAND(operand, p.operand, OPERAND_BROADCAST, image, slice, at);
  if (CHANNEL_CONSTANTS > 0) first_constant = weight(slice * CHANNEL_CONSTANTS);
  if (CHANNEL_CONSTANTS > 1) second_constant = weight(slice * CHANNEL_CONSTANTS + 1);
  const vec4 finished = run_float_program(value, other, first_constant, second_constant);
  STORE(result, p.result, at, plane_of(p.result, image, slice), finished);
}

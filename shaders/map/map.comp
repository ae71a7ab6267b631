// Runs a program on up to three strided tensors, so broadcasting, slicing and transposing its inputs cost
// nothing. One invocation owns a quad along the innermost axis and works out its position once.
#version 450
#define ALL_OPERATIONS
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "program/program.glsl"

struct MapOperand {
  int start;
  int strides[6];
};

// Axes run from the innermost outward.
layout(push_constant) uniform Push {
  MapOperand operands[3];
  int sizes[6];
  int result_start;
} p;

layout(constant_id = 30) const int RANK = 1;
layout(constant_id = 31) const int OPERANDS = 1;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, first);
DECLARE_LINEAR_SOURCE(2, second);
DECLARE_LINEAR_SOURCE(3, third);

ivec3 strides(const int axis) {
  return ivec3(p.operands[0].strides[axis], p.operands[1].strides[axis], p.operands[2].strides[axis]);
}

void main() {
  uint index = global_index();
  const int x = (RANK == 1 ? int(index) : take_digit(index, (p.sizes[0] + 3) / 4)) * 4;
  const int row = RANK == 1 ? 0 : int(index);
  ivec3 starts = ivec3(p.operands[0].start, p.operands[1].start, p.operands[2].start) + x * strides(0);
  UNROLLED(axis, RANK - 1) starts += take_digit(index, p.sizes[axis + 1]) * strides(axis + 1);
  if (RANK == 1 ? uint(x) >= uint(p.sizes[0]) : index != 0u) return;

  const int count = p.sizes[0] - x;
  uvec4 a = uvec4(0u), b = uvec4(0u), c = uvec4(0u);
  if (OPERANDS > 0) a = LOAD_QUAD(first, starts.x, strides(0).x, count);
  if (OPERANDS > 1) b = LOAD_QUAD(second, starts.y, strides(0).y, count);
  if (OPERANDS > 2) c = LOAD_QUAD(third, starts.z, strides(0).z, count);
  const uvec4 words = run_program(a, b, c, uvec4(0u));
  STORE_QUAD(result, p.result_start + row * p.sizes[0] + x, 1, count, words);
}

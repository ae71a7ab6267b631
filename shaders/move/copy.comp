// Copies between strided tensors: whatever Transpose, Slice, Broadcast, Concat and Pad cannot leave as a
// view. One invocation owns a quad along the innermost axis and works out its position once.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

// Axes run from the innermost outward.
layout(push_constant) uniform Push {
  int sizes[10];
  int source_strides[10];
  int result_strides[10];
  int source_start;
  int result_start;
} p;

layout(constant_id = 30) const int RANK = 1;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

ivec2 strides(const int axis) { return ivec2(p.source_strides[axis], p.result_strides[axis]); }

void main() {
  uint index = global_index();
  const int x = take_digit(index, (p.sizes[0] + 3) / 4) * 4;
  ivec2 starts = ivec2(p.source_start, p.result_start) + x * strides(0);
  UNROLLED(axis, RANK - 1) starts += take_digit(index, p.sizes[axis + 1]) * strides(axis + 1);
  if (index != 0u) return;

  const int count = p.sizes[0] - x;
  const uvec4 words = LOAD_QUAD(source, starts.x, strides(0).x, count);
  STORE_QUAD(result, starts.y, strides(0).y, count, words);
}

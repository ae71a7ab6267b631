// From a word for each element to dense bytes or halves. One invocation owns one word of the result.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "image/bytes.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int elements;
} p;

layout(constant_id = 30) const bool HALVES = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

void main() {
  const uint first = global_index() * (HALVES ? 2u : 4u);
  if (first >= uint(p.elements)) return;
  const uvec4 words = LOAD_QUAD(source, p.source_start + int(first), 1, p.elements - int(first));
  result[p.result_start + int(global_index())] =
      HALVES ? packHalf2x16(uintBitsToFloat(words.xy)) : word_of(words & 255u);
}

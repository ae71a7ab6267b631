// Picks positions along the middle axis of [outer, length, inner]. One invocation owns a quad along
// `inner`, whose elements share one index. Whatever the indices hold, reads stay within the source.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int indices_start;
  int outer;
  int source_length;
  int result_length;
  int inner;
} p;

layout(constant_id = 30) const bool SIGNED_INDICES = true;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, indices);

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.inner + 3) / 4) * 4;
  const int position = take_digit(index, p.result_length);
  if (index >= uint(p.outer)) return;
  const int outer = int(index), count = p.inner - first;

  int from = int(indices[p.indices_start + position]);
  if (from < 0) from = SIGNED_INDICES ? from + p.source_length : p.source_length;
  const int start = p.source_start + (outer * p.source_length + clamp(from, 0, p.source_length - 1)) * p.inner;
  const uvec4 words = LOAD_QUAD(source, start + first, 1, count);
  STORE_QUAD(result, p.result_start + (outer * p.result_length + position) * p.inner + first, 1, count, words);
}

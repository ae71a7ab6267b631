// Picks positions along the middle axis of [outer, length, inner]. One invocation owns a quad along
// `inner`, whose elements share one index. Whatever the indices hold, reads stay within the source.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "move/picks.glsl"

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.inner + 3) / 4) * 4;
  const int position = take_digit(index, p.result_length);
  if (index >= uint(p.outer)) return;
  const int outer = int(index), count = p.inner - first;

  const int start = picked_start(outer, position);
  const uvec4 words = LOAD_QUAD(source, start + first, 1, count);
  STORE_QUAD(result, p.result_start + (outer * p.result_length + position) * p.inner + first, 1, count, words);
}

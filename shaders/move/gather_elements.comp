// Picks along the middle axis of [outer, length, inner], with an index for each element of the result. One
// invocation owns one element. Whatever the indices hold, reads stay within the source.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "move/picks.glsl"

void main() {
  uint index = global_index();
  const int element = int(index);
  const int inner = take_digit(index, p.inner);
  const int outer = int(index / uint(p.result_length));
  if (uint(outer) >= uint(p.outer)) return;
  result[p.result_start + element] = source[picked_start(outer, element) + inner];
}

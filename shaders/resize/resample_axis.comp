// Resamples the middle axis of [outer, length, inner] by a table of weighted sources: the general case of
// Resize, one axis at a time. One invocation owns a quad along `inner`, whose elements share their taps.
//
// Table: [position][tap] of (source, weight). A source of -1 stands for 1.0, which adds a constant.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int table_start;
  int outer;
  int source_length;
  int result_length;
  int inner;
  int taps;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, table);

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.inner + 3) / 4) * 4;
  const int position = take_digit(index, p.result_length);
  if (index >= uint(p.outer)) return;
  const int outer = int(index), count = p.inner - first;

  vec4 sum = vec4(0.0);
  for (int tap = 0; tap < p.taps; ++tap) {
    const int entry = p.table_start + (position * p.taps + tap) * 2;
    const int from = int(table[entry]);
    const float share = uintBitsToFloat(table[entry + 1]);
    if (share == 0.0) continue;
    const int start = p.source_start + (outer * p.source_length + max(from, 0)) * p.inner + first;
    sum += share * (from < 0 ? vec4(1.0) : uintBitsToFloat(LOAD_QUAD(source, start, 1, count)));
  }
  const int start = p.result_start + (outer * p.result_length + position) * p.inner + first;
  const uvec4 words = floatBitsToUint(sum);
  STORE_QUAD(result, start, 1, count, words);
}

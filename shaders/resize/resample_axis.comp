// Resamples the middle axis of [outer, length, inner] by a table of weighted sources: the general case of
// Resize, one axis at a time. One invocation owns a quad along `inner`, whose elements share their taps.
//
// Table: [position][tap] of (source, weight). Where the first source is -1, its weight is the result.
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

  const int first_entry = p.table_start + position * p.taps * 2;
  uvec4 words = uvec4(0u);
  for (int entry = first_entry; entry < first_entry + p.taps * 2; entry += 2) {
    const int from = int(table[entry]);
    if (from < 0) {
      words = uvec4(table[entry + 1]);
      break;
    }
    const float share = uintBitsToFloat(table[entry + 1]);
    if (share == 0.0) continue;
    const int start = p.source_start + (outer * p.source_length + from) * p.inner + first;
    const uvec4 quad = LOAD_QUAD(source, start, 1, count);
    // A lone tap is copied, so that it may be of any type.
    words = p.taps == 1 ? quad : floatBitsToUint(uintBitsToFloat(words) + share * uintBitsToFloat(quad));
  }
  const int start = p.result_start + (outer * p.result_length + position) * p.inner + first;
  STORE_QUAD(result, start, 1, count, words);
}

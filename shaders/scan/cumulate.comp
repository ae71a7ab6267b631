// Running sums or products along the middle axis of [outer, length, inner]. One invocation owns a part of
// one row. Where a row has several, a first pass leaves each part's total, those are cumulated in turn, and
// a second pass starts each part from what came before it.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/combine.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int carries_start;
  int outer;
  int elements;  // In one row.
  int inner;
  int parts;
  int part_length;
  int exclusive;
  int reverse;
} p;

layout(constant_id = 30) const bool ONLY_TOTALS = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, carries);

void main() {
  uint index = global_index();
  const int part = int(index);
  const int inner = take_digit(index, p.inner);
  const int first = take_digit(index, p.parts) * p.part_length;
  if (index >= uint(p.outer)) return;

  const int count = min(p.part_length, p.elements - first), stride = p.reverse != 0 ? -p.inner : p.inner;
  int at = (int(index) * p.elements + (p.reverse != 0 ? p.elements - 1 - first : first)) * p.inner + inner;
  uint total = identity().x;
  if (!ONLY_TOTALS && first > 0) total = carries[p.carries_start + part];
  for (int i = 0; i < count; ++i, at += stride) {
    const uint before = total;
    total = combine(uvec4(total), uvec4(source[p.source_start + at])).x;
    if (!ONLY_TOTALS) result[p.result_start + at] = p.exclusive != 0 ? before : total;
  }
  if (ONLY_TOTALS) result[p.result_start + part] = total;
}

// The first pass of a stable merge sort of rows. One invocation turns RUN elements into keys, of which the
// lowest comes first, and sorts them in registers together with their positions.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/ranking.glsl"

layout(push_constant) uniform Push {
  int keys_start;
  int positions_start;
  int source_start;
  int rows;
  int elements;  // In one row.
} p;

layout(constant_id = 30) const int RUN = 8;
layout(constant_id = 31) const bool DESCENDING = false;

DECLARE_LINEAR_RESULT(0, keys);
DECLARE_LINEAR_RESULT(1, positions);
DECLARE_LINEAR_SOURCE(2, source);

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.elements + RUN - 1) / RUN) * RUN;
  if (index >= uint(p.rows)) return;
  const int start = int(index) * p.elements + first, count = p.elements - first;

  // Places past the end of the row get the highest key, so they stay last.
  uint own[RUN];
  UNROLLED(i, RUN) {
    const uint key = keys_of(uvec4(source[p.source_start + start + min(i, count - 1)])).x;
    own[i] = i >= count ? 0xffffffffu : DESCENDING ? ~key : key;
  }
  UNROLLED(i, RUN) {
    int place = start;
    UNROLLED(j, RUN) place += int(j < i ? own[j] <= own[i] : own[j] < own[i]);
    if (i < count) {
      keys[p.keys_start + place] = own[i];
      positions[p.positions_start + place] = uint(first + i);
    }
  }
}

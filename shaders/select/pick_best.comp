// The best few of a row, with no sort. A workgroup owns one row, and goes over it once for each place, electing
// the best element that ranks after the last winner.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/ranking.glsl"
#include "select/election.glsl"

// The source is [outer, elements, inner] with strides, and both results are dense [outer, places, inner].
layout(push_constant) uniform Push {
  int values_start;
  int positions_start;
  int source_start;
  int outer_stride;
  int element_stride;
  int inner_stride;
  int elements;
  int inner;
  int places;
} p;

layout(constant_id = 31) const bool DESCENDING = false;

DECLARE_LINEAR_RESULT(0, values);
DECLARE_LINEAR_RESULT(1, positions);
DECLARE_LINEAR_SOURCE(2, source);

void main() {
  const int outer = group_index() / p.inner, inner = group_index() % p.inner;
  const int start = p.source_start + outer * p.outer_stride + inner * p.inner_stride;
  uvec2 last = no_candidate();
  for (int place = 0; place < p.places; ++place) {
    uvec2 own = no_candidate();
    for (int i = local_index(); i < p.elements; i += GROUP_SIZE) {
      const uint key = keys_of(uvec4(source[start + i * p.element_stride])).x;
      const uvec2 candidate = uvec2(DESCENDING ? key : ~key, uint(i));
      if (place == 0 || join(last, candidate) != candidate) own = join(own, candidate);
    }
    last = elect(own);
    if (own == last) {
      const int at = (outer * p.places + place) * p.inner + inner;
      values[p.values_start + at] = source[start + int(last.y) * p.element_stride];
      positions[p.positions_start + at] = last.y;
    }
  }
}

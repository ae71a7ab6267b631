// Lists the true positions of a mask, from its running sum. One invocation owns one position: it goes where
// the sum says, and the invocations past the total clear the rest of the list, so each word has one writer.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int sums_start;
  int elements;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, sums);

void main() {
  const uint position = global_index();
  if (position >= uint(p.elements)) return;
  const int at = p.sums_start + int(position);
  const uint before = position == 0u ? 0u : sums[max(at - 1, 0)];
  if (sums[at] != before && before < uint(p.elements)) result[p.result_start + int(before)] = position;
  if (position >= sums[p.sums_start + p.elements - 1]) result[p.result_start + int(position)] = 0u;
}

// Gives each candidate of a detector its best class, and marks those that do not pass the threshold. One
// invocation owns one candidate. Most fail on their objectness, and their classes are never read.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "select/entries.glsl"

layout(push_constant) uniform Push {
  int entries_start;
  int rows;
  int scores_start;
  int row_stride;
  int class_stride;
  int first_class;
  int classes;
  int has_objectness;
  int objectness_start;
  int objectness_stride;
  int threshold_start;
} p;

DECLARE_LINEAR_RESULT(0, entries);
DECLARE_LINEAR_SOURCE(1, scores);
DECLARE_LINEAR_SOURCE(2, objectness);
DECLARE_LINEAR_SOURCE(3, threshold);

void main() {
  if (global_index() >= uint(p.rows)) return;
  const int row = int(global_index());
  const float least = uintBitsToFloat(threshold[p.threshold_start]);
  const float factor =
      p.has_objectness != 0 ? uintBitsToFloat(objectness[p.objectness_start + row * p.objectness_stride]) : 1.0;
  const int end = p.has_objectness == 0 || factor > least ? p.classes : 0;

  uint label = NO_ENTRY;
  float best = uintBitsToFloat(0xff800000u);
  for (int i = p.first_class; i < end; ++i) {
    const float score = uintBitsToFloat(scores[p.scores_start + row * p.row_stride + i * p.class_stride]);
    if (score > best) {
      best = score;
      label = uint(i);
    }
  }
  best *= factor;
  LABEL(row) = best > least ? label : NO_ENTRY;
  SCORE(row) = floatBitsToUint(best);
  ROW(row) = uint(row);
}

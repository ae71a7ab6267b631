// Writes or combines updates into positions along the middle axis of [outer, length, inner]. The targets
// come stably sorted, so the updates of one position are neighbours, in their order. One invocation owns a
// quad along `inner` of one update, and one among such neighbours does the work of them all.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/combine.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int updates_start;
  int targets_start;
  int order_start;
  int outer;
  int result_length;
  int updates_length;
  int inner;
  int begin;  // This dispatch takes the sorted updates from `begin` to `end`.
  int end;
} p;

layout(constant_id = 30) const bool REPLACES = true;

layout(binding = 0) buffer result_block { uint result[]; };
DECLARE_LINEAR_SOURCE(1, updates);
DECLARE_LINEAR_SOURCE(2, targets);
DECLARE_LINEAR_SOURCE(3, order);

bool aims_at(const int sorted, const uint target) {
  return sorted >= p.begin && sorted < p.end && targets[p.targets_start + sorted] == target;
}

uvec4 load_update(const int outer, const int sorted, const int first) {
  const int start = p.updates_start + (outer * p.updates_length + int(order[p.order_start + sorted])) * p.inner;
  return LOAD_QUAD(updates, start + first, 1, p.inner - first);
}

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.inner + 3) / 4) * 4;
  const int sorted = p.begin + take_digit(index, p.end - p.begin);
  if (index >= uint(p.outer)) return;

  // To replace, only the last of the neighbours matters.
  const uint target = targets[p.targets_start + sorted];
  if (target >= uint(p.result_length) || aims_at(REPLACES ? sorted + 1 : sorted - 1, target)) return;

  const int outer = int(index), count = p.inner - first;
  const int start = p.result_start + (outer * p.result_length + int(target)) * p.inner + first;
  uvec4 words = load_update(outer, sorted, first);
  if (!REPLACES) {
    words = combine(LOAD_QUAD(result, start, 1, count), words);
    for (int next = sorted + 1; aims_at(next, target); ++next) words = combine(words, load_update(outer, next, first));
  }
  STORE_QUAD(result, start, 1, count, words);
}

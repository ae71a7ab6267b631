// One pass of a stable merge sort of rows: each two neighbouring runs become one, cut to `result_run`. One
// invocation owns STRETCH places of the result. A binary search finds how many elements of each run come
// before them, and its cost is shared by the whole stretch.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

struct SortedRuns {
  int keys_start;
  int positions_start;
  int elements;  // In one row.
  int run;       // Only the last run of a row may be shorter.
};

layout(push_constant) uniform Push {
  SortedRuns result;
  SortedRuns source;
  int rows;
} p;

layout(constant_id = 30) const int STRETCH = 8;

DECLARE_LINEAR_RESULT(0, keys);
DECLARE_LINEAR_RESULT(1, positions);
DECLARE_LINEAR_SOURCE(2, source_keys);
DECLARE_LINEAR_SOURCE(3, source_positions);

uint key_at(const int at) { return source_keys[p.source.keys_start + at]; }

// How many of the first `count` merged elements come from the left run, which ends where the right begins.
int taken_from_left(const int left, const int right, const int end, const int count) {
  int low = max(count - (end - right), 0), high = min(count, right - left);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (key_at(left + middle) <= key_at(right + count - 1 - middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void main() {
  uint index = global_index();
  const int first = take_digit(index, (p.result.run + STRETCH - 1) / STRETCH) * STRETCH;
  const int pair = take_digit(index, (p.result.elements + p.result.run - 1) / p.result.run);
  const int count = min(min(p.result.run, p.result.elements - pair * p.result.run) - first, STRETCH);
  if (index >= uint(p.rows) || count <= 0) return;

  const int row = int(index), row_end = (row + 1) * p.source.elements;
  const int begin = row * p.source.elements + 2 * pair * p.source.run;
  const int middle = min(begin + p.source.run, row_end), end = min(middle + p.source.run, row_end);
  int left = begin + taken_from_left(begin, middle, end, first);
  int right = middle + first - (left - begin);
  uint left_key = key_at(min(left, end - 1)), right_key = key_at(min(right, end - 1));

  const int place = row * p.result.elements + pair * p.result.run + first;
  for (int i = 0; i < count; ++i) {
    const bool from_left = right == end || (left < middle && left_key <= right_key);
    const int from = from_left ? left : right;
    keys[p.result.keys_start + place + i] = from_left ? left_key : right_key;
    positions[p.result.positions_start + place + i] = source_positions[p.source.positions_start + from];
    const uint next = key_at(min(from + 1, end - 1));
    left += int(from_left);
    right += int(!from_left);
    left_key = from_left ? next : left_key;
    right_key = from_left ? right_key : next;
  }
}

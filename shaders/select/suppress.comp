// Greedy non-maximum suppression over sorted candidates. A workgroup owns one class of one image, and takes
// its candidates in batches of one each. A batch is first held against the boxes kept so far; then each
// survivor notes which earlier survivors it overlaps, and those bits decide the batch in order. So the work
// is candidates times boxes kept, and it stops at the first batch that is below the score threshold.
// A dispatch covers a range of candidates, and leaves its count for the next.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "select/overlap.glsl"

layout(push_constant) uniform Push {
  int kept_start;
  int boxes_start;
  int candidates_start;
  int limits_start;
  int rows;
  int classes;
  int box_count;
  int room;
  int first;
  int end;
} p;

layout(binding = 0) coherent buffer kept_block { uint kept[]; };
DECLARE_LINEAR_SOURCE(1, boxes);
DECLARE_LINEAR_SOURCE(2, candidates);
DECLARE_LINEAR_SOURCE(3, limits);

shared vec4 batch_boxes[GROUP_SIZE];
shared uint batch_alive[GROUP_SIZE];
shared uvec4 batch_overlaps[GROUP_SIZE];

vec4 load_box(const int start, const uint number) {
  return uintBitsToFloat(LOAD_QUAD(boxes, start + int(min(number, uint(p.box_count - 1))) * 4, 1, 4));
}

uvec4 bit(const int member) { return uvec4(equal(ivec4(member / 32), ivec4(0, 1, 2, 3))) << uint(member % 32); }

void main() {
  const int row = group_index(), me = local_index();
  if (row >= p.rows) return;
  const int kept_start = p.kept_start + row * (p.room + 1);
  const int boxes_start = p.boxes_start + row / p.classes * p.box_count * 4;
  const int candidates_start = p.candidates_start + row * p.box_count;
  const float threshold = uintBitsToFloat(limits[p.limits_start]);
  const int most = clamp(int(clamp(uintBitsToFloat(limits[p.limits_start + 1]), 0.0, 1e9)), 0, p.room);

  int count = p.first == 0 ? 0 : int(min(kept[kept_start + p.room], uint(p.room)));
  for (int first = p.first; first < p.end && count < most; first += GROUP_SIZE) {
    if (int(candidates[candidates_start + first]) < 0) break;
    const uint number = candidates[candidates_start + min(first + me, p.end - 1)];
    const vec4 box = load_box(boxes_start, number);
    bool alive = first + me < p.end && number < uint(p.box_count);
    for (int i = 0; i < count && alive; ++i) alive = !overlap(box, load_box(boxes_start, kept[kept_start + i]), threshold);
    batch_boxes[me] = box;
    batch_alive[me] = uint(alive);
    barrier();

    uvec4 overlaps = uvec4(0u);
    for (int other = 0; other < me && alive; ++other) {
      if (batch_alive[other] != 0u && overlap(box, batch_boxes[other], threshold)) overlaps |= bit(other);
    }
    batch_overlaps[me] = overlaps;
    barrier();

    uvec4 taken = uvec4(0u);
    int place = -1;
    for (int other = 0; other < GROUP_SIZE && count < most; ++other) {
      if (batch_alive[other] == 0u || (batch_overlaps[other] & taken) != uvec4(0u)) continue;
      if (other == me) place = count;
      taken |= bit(other);
      ++count;
    }
    if (place >= 0) kept[kept_start + place] = number;
    memoryBarrierBuffer();
    barrier();
  }
  for (int i = count + me; i < p.room && p.end == p.box_count; i += GROUP_SIZE) kept[kept_start + i] = 0u;
  if (me == 0) kept[kept_start + p.room] = uint(count);
}

// Non-maximum suppression with no sort. One workgroup goes round once for each box that it keeps: it elects the
// best candidate left, and drops those that the winner overlaps. An invocation owns every GROUP_SIZE-th entry, and
// moves its survivors to the front, so after the first round it reads only what passed the threshold.
// A dispatch finds boxes `first` to `end`, and leaves the entries and the count for the next.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/ranking.glsl"
#include "select/election.glsl"
#include "select/entries.glsl"
#include "select/overlap.glsl"

layout(push_constant) uniform Push {
  int entries_start;
  int rows;
  int found_start;
  int room;
  int boxes_start;
  int row_stride;
  int side_stride;
  int centre_size;
  int across_classes;
  int threshold_start;
  int first;
  int end;
} p;

// The boxes, the scores, the classes and the count.
layout(binding = 0) buffer found_block { uint found[]; };
layout(binding = 1) buffer entries_block { uint entries[]; };
DECLARE_LINEAR_SOURCE(2, boxes);
DECLARE_LINEAR_SOURCE(3, threshold);

shared uint winning_label;

vec4 load_box(const uint row) {
  const int start = p.boxes_start + int(min(row, uint(p.rows - 1))) * p.row_stride;
  const vec4 box = uintBitsToFloat(LOAD_QUAD(boxes, start, p.side_stride, 4));
  return p.centre_size != 0 ? vec4(box.xy - box.zw * 0.5, box.xy + box.zw * 0.5) : box;
}

void store_found(const int place, const vec4 box, const uint score, const uint label) {
  STORE_QUAD(found, p.found_start + place * 4, 1, 4, floatBitsToUint(box));
  found[p.found_start + 4 * p.room + place] = score;
  found[p.found_start + 5 * p.room + place] = label;
}

void main() {
  const int me = local_index(), count_at = p.found_start + 6 * p.room;
  // A count below `first` means that an earlier dispatch ran out of candidates.
  if (p.first > 0 && found[count_at] < uint(p.first)) return;
  const float most_overlap = uintBitsToFloat(threshold[p.threshold_start]);

  int count = p.first, own_end = p.rows;
  uint last_row = NO_ENTRY, last_label = NO_ENTRY;
  vec4 last_box = vec4(0.0);
  while (count < p.room) {
    uvec2 own = no_candidate();
    int own_entry = 0, kept = me;
    for (int entry = me; entry < own_end; entry += GROUP_SIZE) {
      const uint label = LABEL(entry);
      if (label == NO_ENTRY) continue;
      const uint row = ROW(entry), score = SCORE(entry);
      LABEL(entry) = NO_ENTRY;
      const bool rival = last_row != NO_ENTRY && (p.across_classes != 0 || label == last_label);
      if (row == last_row || (rival && overlap(load_box(row), last_box, most_overlap))) continue;
      LABEL(kept) = label;
      SCORE(kept) = score;
      ROW(kept) = row;
      own = join(own, uvec2(keys_of(uvec4(score)).x, row));
      if (own.y == row) own_entry = kept;
      kept += GROUP_SIZE;
    }
    own_end = kept;
    if (count == p.end) break;

    const uvec2 winner = elect(own);
    if (winner == no_candidate()) break;
    last_row = winner.y;
    last_box = load_box(last_row);
    if (own == winner) {
      winning_label = LABEL(own_entry);
      store_found(count, last_box, SCORE(own_entry), LABEL(own_entry));
    }
    barrier();
    last_label = winning_label;
    ++count;
  }
  for (int place = count + me; place < p.room && count < p.end; place += GROUP_SIZE) store_found(place, vec4(0.0), 0u, 0u);
  if (me == 0) found[count_at] = uint(count);
}

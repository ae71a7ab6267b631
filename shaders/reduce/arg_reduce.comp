// ArgMax or ArgMin along one axis. A team owns a row, or a part of a long one; a pass over parts leaves
// each part's best element and position, for the next pass to choose among.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/ranking.glsl"

#define PARTIAL uvec2
#include "reduce/team.glsl"
#include "reduce/rows.glsl"

layout(push_constant) uniform Push {
  Rows rows;
  int source_positions;  // How far after its key a candidate's position lies.
  int result_positions;
  int first_position;    // Of the source's element 0, when it is a stretch of a longer row.
} p;

layout(constant_id = 35) const bool READS_CANDIDATES = false;
layout(constant_id = 36) const bool WRITES_CANDIDATES = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

void main() {
  const Row row = find_row(p.rows);
  Row position_row = row;
  position_row.start += p.source_positions;

  uvec2 best = no_candidate();
  FOR_EACH_QUAD(row, i) {
    // A short quad repeats its last element, which cannot change the winner.
    uvec4 keys = LOAD_ROW_QUAD(source, p.rows, row, i);
    uvec4 positions = uvec4(p.first_position + i + min(ivec4(0, 1, 2, 3), quad_count(row, i) - 1) * TEAM_SIZE);
    if (READS_CANDIDATES) {
      positions = LOAD_ROW_QUAD(source, p.rows, position_row, i);
    } else {
      keys = keys_of(keys);
    }
    UNROLLED(lane, 4) best = join(best, uvec2(keys[lane], positions[lane]));
  }
  best = join_team(best);
  if (!row.exists || team_member() != 0) return;
  if (WRITES_CANDIDATES) result[p.rows.result_start + row.result] = best.x;
  result[p.rows.result_start + p.result_positions + row.result] = best.y;
}

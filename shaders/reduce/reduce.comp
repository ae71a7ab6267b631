// Sum, product, maximum or minimum along one axis. A team owns a row, or a part of a long one; each member
// keeps four running results. The order of the additions depends only on the shape.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "reduce/combine.glsl"

#define PARTIAL uint
uint join(const uint a, const uint b) { return combine(uvec4(a), uvec4(b)).x; }
#include "reduce/team.glsl"
#include "reduce/rows.glsl"

layout(push_constant) uniform Push {
  Rows rows;
  float scale;  // For floats: turns the last pass of a sum into a mean.
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

void main() {
  const Row row = find_row(p.rows);
  uvec4 totals = identity();
  FOR_EACH_QUAD(row, i) {
    totals = combine(totals, mix(identity(), LOAD_ROW_QUAD(source, p.rows, row, i), first_lanes(quad_count(row, i))));
  }
  uint total = join_team(join(join(totals.x, totals.y), join(totals.z, totals.w)));
  if (ELEMENT == FLOAT) total = floatBitsToUint(uintBitsToFloat(total) * p.scale);
  if (row.exists && team_member() == 0) result[p.rows.result_start + row.result] = total;
}

// Softmax or its logarithm along one axis. A team owns a row and reads it three times, for the maximum, the
// sum and the result; a row short enough for one team stays in cache between them.
#version 450
#include "common/grid.glsl"
#include "common/floats.glsl"
#include "common/linear.glsl"

#define PARTIAL float
bool summing = false;
float join(const float a, const float b) { return summing ? a + b : max(a, b); }
#ifdef SUBGROUP_ARITHMETIC
#define SUBGROUP_CAN_JOIN true
float join_subgroup(const float own) { return summing ? subgroupAdd(own) : subgroupMax(own); }
#endif
#include "reduce/team.glsl"
#include "reduce/rows.glsl"

layout(push_constant) uniform Push { Rows rows; } p;

layout(constant_id = 32) const bool LOGARITHM = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

vec4 load(const Row row, const int i) { return uintBitsToFloat(LOAD_ROW_QUAD(source, p.rows, row, i)); }

void main() {
  const Row row = find_row(p.rows);
  vec4 largest = vec4(-INFINITY);
  FOR_EACH_QUAD(row, i) largest = max(largest, load(row, i));
  const float peak = join_team(max(max(largest.x, largest.y), max(largest.z, largest.w)));

  summing = true;
  vec4 sums = vec4(0.0);
  FOR_EACH_QUAD(row, i) sums += mix(vec4(0.0), safe_exp(load(row, i) - peak), first_lanes(quad_count(row, i)));
  const float sum = join_team((sums.x + sums.y) + (sums.z + sums.w));

  const vec4 scale = LOGARITHM ? safe_log(vec4(sum)) : vec4(1.0 / sum);
  FOR_EACH_QUAD(row, i) {
    const vec4 shifted = load(row, i) - peak;
    const uvec4 words = floatBitsToUint(LOGARITHM ? shifted - scale : safe_exp(shifted) * scale);
    const int start = p.rows.result_start + row.start + i * p.rows.inner;
    STORE_QUAD(result, start, TEAM_SIZE * p.rows.inner, quad_count(row, i), words);
  }
}

// (x - mean) / sqrt(variance + epsilon) along rows of whole vectors, and then a program of that and two
// constants of each column: a layer normalisation. A team owns a row and reads it three times.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"

layout(push_constant) uniform Push {
  Planes result;  // A row is an image of one pixel.
  Planes source;
  Planes operand;
  int rows;
  int slices;
  float epsilon;
} p;

#include "program/epilogue.glsl"

#define PARTIAL float
float join(const float a, const float b) { return a + b; }
#ifdef SUBGROUP_ARITHMETIC
#define SUBGROUP_CAN_JOIN true
float join_subgroup(const float own) { return subgroupAdd(own); }
#endif
#include "reduce/team.glsl"

DECLARE_PACKED_SOURCE(1, source);

#define FOR_EACH_SLICE(slice) for (int slice = team_member(); slice < slices; slice += TEAM_SIZE)
vec4 load(const int row, const int slice) { return LOAD(source, p.source, ivec2(0), plane_of(p.source, row, slice)); }
float mean_of(const vec4 sums) { return join_team((sums.x + sums.y) + (sums.z + sums.w)) / float(4 * p.slices); }

void main() {
  const int row = int(team_index());
  const int slices = team_index() < uint(p.rows) ? p.slices : 0;
  vec4 sums = vec4(0.0);
  FOR_EACH_SLICE(slice) sums += load(row, slice);
  const float mean = mean_of(sums);
  sums = vec4(0.0);
  FOR_EACH_SLICE(slice) {
    const vec4 centred = load(row, slice) - mean;
    sums = fma(centred, centred, sums);
  }
  const float scale = inversesqrt(mean_of(sums) + p.epsilon);
  FOR_EACH_SLICE(slice) finish(row, slice, ivec2(0), (load(row, slice) - mean) * scale);
}

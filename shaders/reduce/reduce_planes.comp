// Reduces each plane of a packed tensor to one vector: global pooling. A team owns a band of a plane's
// rows, and its members take turns along the pixels, four channels at a time. With several bands, a second
// pass reduces their results.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  int images;
  int slices;
  int band_rows;
  float scale;
} p;

#include "program/epilogue.glsl"
#include "reduce/combine.glsl"

#define PARTIAL uvec4
uvec4 join(const uvec4 a, const uvec4 b) { return combine(a, b); }
#ifdef SUBGROUP_ARITHMETIC
#define SUBGROUP_CAN_JOIN (KIND == SUM)
uvec4 join_subgroup(const uvec4 own) { return floatBitsToUint(subgroupAdd(uintBitsToFloat(own))); }
#endif
#include "reduce/team.glsl"

DECLARE_PACKED_SOURCE(1, source);

void main() {
  uint index = team_index();
  const int band = take_digit(index, p.result.height);
  const int slice = take_digit(index, p.slices);
  const int image = int(index);
  const int plane = plane_of(p.source, image, slice);

  const ivec2 step = ivec2(TEAM_SIZE % p.source.width, TEAM_SIZE / p.source.width);
  ivec2 at = ivec2(team_member() % p.source.width, band * p.band_rows + team_member() / p.source.width);
  uvec4 total = identity();
  for (const int rows = image < p.images ? min((band + 1) * p.band_rows, p.source.height) : 0; at.y < rows;) {
    total = combine(total, floatBitsToUint(LOAD(source, p.source, at, plane)));
    at += step;
    at += at.x >= p.source.width ? ivec2(-p.source.width, 1) : ivec2(0);
  }
  total = join_team(total);
  if (image < p.images && team_member() == 0) finish(image, slice, ivec2(0, band), uintBitsToFloat(total) * p.scale);
}

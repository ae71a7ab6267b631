// Reduces each plane of a packed tensor to one vector: global pooling. A team owns a plane, and its members
// take turns along the pixels, four channels at a time.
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
  float scale;
} p;

#include "program/epilogue.glsl"
#include "reduce/combine.glsl"

#define PARTIAL uvec4
uvec4 join(const uvec4 a, const uvec4 b) { return combine(a, b); }
#include "reduce/team.glsl"

DECLARE_PACKED_SOURCE(1, source);

void main() {
  uint index = team_index();
  const int slice = take_digit(index, p.slices);
  const int image = int(index);
  const int plane = plane_of(p.source, image, slice);

  const ivec2 step = ivec2(TEAM_SIZE % p.source.width, TEAM_SIZE / p.source.width);
  ivec2 at = ivec2(team_member() % p.source.width, team_member() / p.source.width);
  uvec4 total = identity();
  for (const int rows = image < p.images ? p.source.height : 0; at.y < rows;) {
    total = combine(total, floatBitsToUint(LOAD(source, p.source, at, plane)));
    at += step;
    at += at.x >= p.source.width ? ivec2(-p.source.width, 1) : ivec2(0);
  }
  total = join_team(total);
  if (image < p.images && team_member() == 0) finish(image, slice, ivec2(0), uintBitsToFloat(total) * p.scale);
}

// Where an invocation stands. Groups are numbered in one dimension, folded into rows when there are more
// than a device must allow along one axis. Nothing reads gl_NumWorkGroups, so any range of groups can be
// dispatched by itself.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int GROUP_SIZE = 64;

const int GROUPS_PER_ROW = 4096;

int group_index() { return int(gl_WorkGroupID.y) * GROUPS_PER_ROW + int(gl_WorkGroupID.x); }
int local_index() { return int(gl_LocalInvocationID.x); }
// Unsigned, because the last group may reach past 2^31.
uint global_index() { return uint(group_index()) * uint(GROUP_SIZE) + gl_LocalInvocationID.x; }

// Takes the lowest digit off a mixed-radix index.
int take_digit(inout uint index, const int radix) {
  const uint rest = index / uint(radix);
  const int digit = int(index - rest * uint(radix));
  index = rest;
  return digit;
}

#define UNROLLED(i, count) [[unroll]] for (int i = 0; i < (count); ++i)

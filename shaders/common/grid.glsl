// Where an invocation stands. Groups are numbered in one dimension, folded into rows when there are more
// than a device must allow along one axis. Nothing reads gl_NumWorkGroups, so any range of groups can be
// dispatched by itself.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int GROUP_SIZE = 64;

// How each binding that has a choice lies, in four bits: a Storage (runtime/plan/kernel.h), and 4 for halves.
// The runtime removes the code and the variables of the forms that are not chosen.
layout(constant_id = 1) const uint FORMS = 0u;
#define LIES_IN(index, storage) ((FORMS >> 4u * index & 3u) == storage)
#define HOLDS_HALVES(index) ((FORMS >> 4u * index & 4u) != 0u)
const uint TEXEL_BUFFER = 1u, IMAGE = 2u, UNIFORM = 3u;

vec4 from_halves(const uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
// Vulkan lets a driver round towards zero, as lavapipe does, which shrinks a feature map a little at each layer.
// What this gives is a half already, unless it is tiny or huge.
vec4 nearest_halves(const vec4 value) {
  return mix(uintBitsToFloat(floatBitsToUint(value) + 0x1000u & 0xffffe000u), value, isnan(value));
}
uvec2 to_halves(const vec4 value) { return uvec2(packHalf2x16(value.xy), packHalf2x16(value.zw)); }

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
#define ROLLED(i, count) [[dont_unroll]] for (int i = 0; i < (count); ++i)

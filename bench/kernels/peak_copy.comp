// Copies one buffer to another. An invocation owns PER_INVOCATION vectors, a group's width apart, so that
// neighbours touch neighbours.
#version 450
#include "common/grid.glsl"

layout(constant_id = 2) const int PER_INVOCATION = 1;

layout(binding = 0) readonly buffer source_as_buffer_block { vec4 source_as_buffer[]; };
layout(binding = 0) uniform textureBuffer source_as_texels;
layout(binding = 1) writeonly buffer target_block { vec4 target[]; };
layout(push_constant) uniform Push { int count; };

void main() {
  UNROLLED(i, PER_INVOCATION) {
    const int index = (group_index() * PER_INVOCATION + i) * GROUP_SIZE + local_index();
    if (index >= count) return;
    if (LIES_IN(0, TEXEL_BUFFER)) {
      target[index] = texelFetch(source_as_texels, index);
    } else {
      target[index] = source_as_buffer[index];
    }
  }
}

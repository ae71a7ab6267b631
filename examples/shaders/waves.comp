// Rolling hills, which move with time. One invocation owns one height.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer terrain { float heights[]; };
layout(push_constant) uniform constants { float time; };

void main() {
  const uvec2 at = gl_GlobalInvocationID.xy;
  const uint width = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  heights[at.y * width + at.x] = 8.0 * sin((float(at.x) + 3.0 * time) / 10.0) * cos(float(at.y) / 15.0);
}

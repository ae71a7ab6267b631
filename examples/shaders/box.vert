// Each instance is a box of vkc's output, as two triangles.
#version 450

layout(binding = 0) readonly buffer detections { vec4 boxes[]; };
layout(push_constant) uniform constants { uvec2 size; };
layout(location = 0) flat out vec4 box;

const vec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

void main() {
  box = boxes[gl_InstanceIndex];
  gl_Position = vec4(mix(box.xy, box.zw, CORNERS[gl_VertexIndex]) / vec2(size) * 2.0 - 1.0, 0.0, 1.0);
}

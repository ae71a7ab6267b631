// A yellow rim, two pixels wide.
#version 450

layout(location = 0) flat in vec4 box;
layout(location = 0) out vec4 colour;

void main() {
  const vec2 to_edge = min(gl_FragCoord.xy - box.xy, box.zw - gl_FragCoord.xy);
  colour = vec4(1.0, 1.0, 0.0, min(to_edge.x, to_edge.y) < 2.0 ? 1.0 : 0.0);
}

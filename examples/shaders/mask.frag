// Reads an RGBA8 output where vkc left it: dense rows, a word for each pixel.
#version 450

layout(binding = 0) readonly buffer mask { uint pixels[]; };
layout(push_constant) uniform constants { uvec2 size; };
layout(location = 0) out vec4 colour;

void main() {
  const uvec2 at = uvec2(gl_FragCoord.xy);
  colour = unpackUnorm4x8(pixels[at.y * size.x + at.x]) * vec4(1.0, 1.0, 1.0, 0.5);
}

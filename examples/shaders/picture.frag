// An image of the target's size, moved to the right.
#version 450

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform constants { int shift; };
layout(location = 0) out vec4 colour;

void main() { colour = texelFetch(picture, ivec2(max(int(gl_FragCoord.x) - shift, 0), gl_FragCoord.y), 0); }

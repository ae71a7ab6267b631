#version 450

layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 place;
layout(location = 1) flat in vec4 tint;
layout(location = 0) out vec4 colour;

void main() { colour = tint * textureLod(image, place, 0.0); }

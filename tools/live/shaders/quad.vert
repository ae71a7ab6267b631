// A part of an image, on a part of the screen.
#version 450

#include "quad.glsl"

layout(push_constant) uniform constants {
  vec4 to;
  vec4 from;
  vec4 colour;
  vec2 screen;
};

void main() { emit_quad(to, from, colour, screen); }

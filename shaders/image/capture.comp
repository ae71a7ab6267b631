// Samples the caller's image into dense rows of RGBA8 words or of floats. One invocation owns a pixel, and
// a row of workgroups a row of the image. It samples, because a YCbCr image cannot be fetched from.
#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int GROUP_SIZE = 64;
layout(constant_id = 2) const int FLOAT_CHANNELS = 0;
layout(constant_id = 3) const int CURVE = 0;
layout(constant_id = 4) const bool IS_GREY = false;
const int DECODE = 1, ENCODE = 2;

#include "image/srgb.glsl"

layout(push_constant) uniform Push {
  int width;
  int height;
  float within_pixel;
} p;

layout(binding = 0) writeonly buffer result_block { uint result[]; };
layout(binding = 1) uniform highp sampler2D image;

void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x >= p.width) return;
  vec4 colour = textureLod(image, (vec2(at) + p.within_pixel) / vec2(p.width, p.height), 0.0);
  if (IS_GREY) colour.rgb = colour.rrr;
  if (CURVE == DECODE) colour.rgb = srgb_to_linear(colour.rgb);
  if (CURVE == ENCODE) colour.rgb = linear_to_srgb(colour.rgb);

  const int pixel = at.y * p.width + at.x;
  if (FLOAT_CHANNELS == 0) result[pixel] = packUnorm4x8(colour);
  for (int i = 0; i < FLOAT_CHANNELS; ++i) result[pixel * FLOAT_CHANNELS + i] = floatBitsToUint(colour[i]);
}

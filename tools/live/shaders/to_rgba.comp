// An image input, in whatever format it came, as a texture. One invocation owns one pixel.
#version 450

#define DECLARE_LINEAR_SOURCE(place, name) layout(binding = place) readonly buffer name##_block { uint name[]; }
#include "image/pixels.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2D target;

void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(target);
  if (any(greaterThanEqual(at, size))) return;
  imageStore(target, at, vec4(load_pixel(PixelWords(size.x, size.y, 0, 0, 0), at).rgb / 255.0, 1.0));
}

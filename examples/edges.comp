// The strength of the edges in an image of one channel, for custom_shader.cpp.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };
layout(push_constant) uniform Push {
  ivec2 size;
  float gain;
};

float at(ivec2 pixel) {
  pixel = clamp(pixel, ivec2(0), size - 1);
  return source[pixel.y * size.x + pixel.x];
}

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, size))) return;
  const vec2 slope = vec2(at(pixel + ivec2(1, 0)) - at(pixel - ivec2(1, 0)),
                          at(pixel + ivec2(0, 1)) - at(pixel - ivec2(0, 1)));
  result[pixel.y * size.x + pixel.x] = gain * length(slope);
}

// image/sample.glsl, writing a view, with its channels first or last.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "image/pixels.glsl"
#define ROTATION_BINDING 5
#include "image/placement.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int channels;
  int channel_stride;
  int pixel_stride;
  PixelWords image;
  Crops crops;
  float widest_radius;
  float pad[4];
  float gain[4];
  float bias[4];
} p;

DECLARE_LINEAR_RESULT(0, result);

void store(const int crop, const ivec2 at, const vec4 value) {
  const int start = p.result_start + crop * p.channels * p.crops.width * p.crops.height +
                    (at.y * p.crops.width + at.x) * p.pixel_stride;
  const uvec4 words = floatBitsToUint(value);
  STORE_QUAD(result, start, p.channel_stride, p.channels, words);
}

#include "image/sample.glsl"

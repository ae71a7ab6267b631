// image/sample.glsl, writing packed planes.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#include "image/pixels.glsl"
#define ROTATION_BINDING 5
#include "image/placement.glsl"

layout(push_constant) uniform Push {
  Planes result;
  PixelWords image;
  Crops crops;
  float widest_radius;
  float pad[4];
  float gain[4];
  float bias[4];
} p;

DECLARE_PACKED_RESULT(0, result);

void store(const int crop, const ivec2 at, const vec4 value) {
  STORE(result, p.result, at, plane_of(p.result, crop, 0), value);
}

#include "image/sample.glsl"

// image/paint.glsl, reading packed planes.
#version 450
#include "common/grid.glsl"
#include "common/floats.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#include "image/canvas.glsl"
#include "image/pixels.glsl"

layout(push_constant) uniform Push {
  Planes source;
  PixelWords image;
  Canvas canvas;
} p;

DECLARE_PACKED_SOURCE(1, source);

uvec4 load_slice(const ivec2 at, const int slice) {
  return floatBitsToUint(LOAD(source, p.source, at, plane_of(p.source, 0, slice)));
}

#include "image/paint.glsl"

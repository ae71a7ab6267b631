// image/paint.glsl, reading packed planes, which it can resize first.
#version 450
#include "common/grid.glsl"
#include "common/floats.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#include "image/canvas.glsl"
#include "image/pixels.glsl"
#include "resize/tap_tables.glsl"

layout(push_constant) uniform Push {
  Planes source;
  PixelWords image;
  Canvas canvas;
  TapTables tables;
} p;

DECLARE_PACKED_SOURCE(1, source);

// The four storage buffers are taken.
layout(binding = 10) uniform textureBuffer table;
#define TABLE_ENTRY(index) texelFetch(table, index)
#include "resize/resampled.glsl"

uvec4 load_slice(const ivec2 at, const int slice) {
  return floatBitsToUint(load_resampled(footprint_of(at, 0), slice));
}

#include "image/paint.glsl"

// image/paint.glsl, reading a view.
#version 450
#include "common/grid.glsl"
#include "common/floats.glsl"
#include "common/linear.glsl"
#include "image/canvas.glsl"
#include "image/pixels.glsl"

layout(push_constant) uniform Push {
  int source_start;
  int channel_stride;
  int row_stride;
  int column_stride;
  PixelWords image;
  Canvas canvas;
} p;

DECLARE_LINEAR_SOURCE(1, source);

uvec4 load_slice(const ivec2 at, const int slice) {
  const int start = p.source_start + 4 * slice * p.channel_stride + at.y * p.row_stride + at.x * p.column_stride;
  if (p.canvas.channels == 1) return uvec4(source[start]);
  return LOAD_QUAD(source, start, p.channel_stride, p.canvas.channels - 4 * slice);
}

#include "image/paint.glsl"

// From dense pixels to a word for each element. One invocation owns four elements.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "image/pixels.glsl"

layout(push_constant) uniform Push {
  PixelWords image;
  int result_start;
  int source_start;
  int elements;
} p;

// Whether the pixels are an input's, in the format that its header gives. If not they are `source`.
layout(constant_id = 30) const bool DECODES = false;
layout(constant_id = 31) const bool HALVES = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);

void main() {
  if (global_index() > uint(p.elements - 1) / 4u) return;
  const int quad = int(global_index());
  uvec4 words;
  if (DECODES) {
    words = uvec4(load_pixel(p.image, ivec2(quad % p.image.width, quad / p.image.width)));
  } else if (HALVES) {
    const int start = p.source_start + 2 * quad;
    words = floatBitsToUint(vec4(unpackHalf2x16(source[start]), unpackHalf2x16(source[start + 1])));
  } else {
    words = bytes_of(source[p.source_start + quad]);
  }
  STORE_QUAD(result, p.result_start + 4 * quad, 1, p.elements - 4 * quad, words);
}

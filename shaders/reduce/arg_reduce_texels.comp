// reduce/columns.glsl from a texel buffer, for drivers that load from other buffers a word at a time. Rows
// need not be whole texels, so a tile fetches one more than it uses and shifts the words; five quads to a
// tile make that cheap. Tiles are aligned in row 0, so the shift in every row is a constant.
#version 450
#include "common/grid.glsl"

layout(constant_id = 36) const int QUADS = 5;
#include "reduce/columns.glsl"

layout(constant_id = 35) const int INNER_REMAINDER = 0;  // Modulo 4.
layout(binding = 1) uniform textureBuffer source;

ivec2 first_columns(int tile, int top) {
  const int column = 4 * QUADS * tile - (top & 3);
  return ivec2(column, max(column, 0));
}

uvec4 fetch(const int word) { return floatBitsToUint(texelFetch(source, min(word, p.source_end - 1) >> 2)); }

void load_tile(int start, int phase, out uvec4 words[QUADS]) {
  const int shift = phase * INNER_REMAINDER & 3;
  uvec4 low = fetch(start);
  UNROLLED(quad, QUADS) {
    const uvec4 high = shift != 0 || quad + 1 < QUADS ? fetch(start + 4 * quad + 4) : low;
    words[quad] = shift == 0   ? low
                  : shift == 1 ? uvec4(low.yzw, high.x)
                  : shift == 2 ? uvec4(low.zw, high.xy)
                               : uvec4(low.w, high.xyz);
    low = high;
  }
}

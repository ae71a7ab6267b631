// reduce/columns.glsl from a storage buffer. A GPU's compiler makes one load of four adjacent words.
#version 450
#include "common/grid.glsl"

const int QUADS = 1;
#include "reduce/columns.glsl"

DECLARE_LINEAR_SOURCE(1, source);

// The last tile moves back to lie within the row.
ivec2 first_columns(int tile, int top) { return ivec2(min(4 * tile, p.inner - 4), 4 * tile); }

void load_tile(int start, int phase, out uvec4 words[QUADS]) {
  words[0] = uvec4(source[start], source[start + 1], source[start + 2], source[start + 3]);
}

// ArgMax or ArgMin down the columns of a contiguous [outer, rows, inner]: the class map of NCHW logits. One
// invocation owns QUADS quads of adjacent columns and walks down the rows, so loads are wide and coalesced,
// and nothing is shared or joined.
//
// The includer sets QUADS, and then defines the two functions that are only declared here.
#include "common/linear.glsl"
#include "reduce/ranking.glsl"

layout(push_constant) uniform Push {
  int source_start;
  int source_end;
  int result_start;
  int outer;
  int rows;
  int inner;
  int tiles;  // Across the columns.
} p;

DECLARE_LINEAR_RESULT(0, result);

// The first column that a tile loads, and the first that it stores. `top` is where row 0 lies.
ivec2 first_columns(int tile, int top);
// The tile's words from `start` on, in a row whose number is `phase` modulo 4.
void load_tile(int start, int phase, out uvec4 words[QUADS]);

void main() {
  uint block = global_index();
  const int tile = take_digit(block, p.tiles);
  if (block >= uint(p.outer)) return;
  const int top = p.source_start + int(block) * p.rows * p.inner;
  const ivec2 first = first_columns(tile, top);

  uvec4 best_keys[QUADS], best_rows[QUADS];
  UNROLLED(quad, QUADS) best_keys[quad] = best_rows[quad] = uvec4(0u);
  for (int first_row = 0; first_row < p.rows; first_row += 4) {
    UNROLLED(phase, 4) {
      const int row = first_row + phase;
      if (row < p.rows) {
        uvec4 words[QUADS];
        load_tile(top + row * p.inner + first.x, phase, words);
        UNROLLED(quad, QUADS) {
          const uvec4 keys = keys_of(words[quad]);
          best_rows[quad] = mix(best_rows[quad], uvec4(row), beats_earlier(keys, best_keys[quad]));
          best_keys[quad] = max(best_keys[quad], keys);
        }
      }
    }
  }
  UNROLLED(i, 4 * QUADS) {
    const int column = first.x + i;
    if (column >= first.y && column < p.inner)
      result[p.result_start + int(block) * p.inner + column] = best_rows[i / 4][i % 4];
  }
}

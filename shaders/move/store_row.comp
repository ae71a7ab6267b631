// Copies a row into a stack of rows, at a position that an earlier dispatch computed. One invocation owns a
// quad. Whatever the position holds, writes stay within the stack.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int position_start;
  int rows;
  int row_length;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, position);

void main() {
  const uint row = position[p.position_start];
  if (global_index() >= uint(p.row_length + 3) / 4u || row >= uint(p.rows)) return;
  const int first = int(global_index()) * 4, count = p.row_length - first;
  const uvec4 words = LOAD_QUAD(source, p.source_start + first, 1, count);
  STORE_QUAD(result, p.result_start + int(row) * p.row_length + first, 1, count, words);
}

// Batched matrix product of strided operands, so a transposed or broadcast one costs no copy. One
// invocation owns TILE_ROWS rows by TILE_QUADS quads of columns; each step along the depth then makes
// 4 * TILE_ROWS * TILE_QUADS multiply-adds from TILE_ROWS + 4 * TILE_QUADS loads.
//
// A long depth is cut into parts, whose results a reduction adds afterwards.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "program/program.glsl"

struct Matrices {
  int start;
  int row_stride;
  int column_stride;
  int batch_strides[3];
};

layout(push_constant) uniform Push {
  Matrices left;
  Matrices right;
  Matrices operand;
  int batch_sizes[3];
  int result_start;
  int rows;
  int columns;
  int depth;
  int parts;
  int part_depth;
} p;

layout(constant_id = 28) const bool HAS_OPERAND = false;
layout(constant_id = 30) const int TILE_ROWS = 4;
layout(constant_id = 31) const int TILE_QUADS = 1;
layout(constant_id = 32) const bool INTEGERS = false;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, left);
DECLARE_LINEAR_SOURCE(2, right);
DECLARE_LINEAR_SOURCE(3, operand);

uvec4 multiply_add(const uint a, const uvec4 b, const uvec4 sum) {
  if (INTEGERS) return a * b + sum;
  return floatBitsToUint(fma(vec4(uintBitsToFloat(a)), uintBitsToFloat(b), uintBitsToFloat(sum)));
}

#define BATCH_START(matrices, batch) \
  (matrices.start + batch.x * matrices.batch_strides[0] + batch.y * matrices.batch_strides[1] + \
   batch.z * matrices.batch_strides[2])

void main() {
  uint index = global_index();
  const int first_column = take_digit(index, (p.columns + 4 * TILE_QUADS - 1) / (4 * TILE_QUADS)) * 4 * TILE_QUADS;
  const int first_row = take_digit(index, (p.rows + TILE_ROWS - 1) / TILE_ROWS) * TILE_ROWS;
  const int matrix = int(index);
  ivec3 batch;
  UNROLLED(axis, 3) batch[axis] = take_digit(index, p.batch_sizes[axis]);
  if (index >= uint(p.parts)) return;

  // Rows and columns past the edge repeat the last one, and are not stored.
  int row_starts[TILE_ROWS];
  ivec4 column_starts[TILE_QUADS];
  UNROLLED(r, TILE_ROWS) {
    row_starts[r] = BATCH_START(p.left, batch) + min(first_row + r, p.rows - 1) * p.left.row_stride;
  }
  UNROLLED(q, TILE_QUADS) {
    const ivec4 columns = min(first_column + 4 * q + ivec4(0, 1, 2, 3), p.columns - 1);
    column_starts[q] = BATCH_START(p.right, batch) + columns * p.right.column_stride;
  }

  uvec4 sums[TILE_ROWS * TILE_QUADS];
  UNROLLED(i, TILE_ROWS * TILE_QUADS) sums[i] = uvec4(0u);
  const int begin = int(index) * p.part_depth, end = begin + min(p.part_depth, p.depth - begin);
  for (int k = begin; k < end; ++k) {
    uvec4 b[TILE_QUADS];
    UNROLLED(q, TILE_QUADS) {
      const ivec4 at = column_starts[q] + k * p.right.row_stride;
      b[q] = uvec4(right[at.x], right[at.y], right[at.z], right[at.w]);
    }
    UNROLLED(r, TILE_ROWS) {
      const uint a = left[row_starts[r] + k * p.left.column_stride];
      UNROLLED(q, TILE_QUADS) sums[r * TILE_QUADS + q] = multiply_add(a, b[q], sums[r * TILE_QUADS + q]);
    }
  }

  UNROLLED(r, TILE_ROWS) UNROLLED(q, TILE_QUADS) {
    const int row = first_row + r, column = first_column + 4 * q, count = p.columns - column;
    if (row < p.rows && count > 0) {
      uvec4 other = uvec4(0u);
      if (HAS_OPERAND) {
        const int start = BATCH_START(p.operand, batch) + row * p.operand.row_stride + column * p.operand.column_stride;
        other = LOAD_QUAD(operand, start, p.operand.column_stride, count);
      }
      const uvec4 words = run_program(sums[r * TILE_QUADS + q], other, uvec4(0u), uvec4(0u));
      STORE_QUAD(result, p.result_start + (matrix * p.rows + row) * p.columns + column, 1, count, words);
    }
  }
}

// Takes coordinates from a tensor back to its image. One invocation owns one point or one box.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"

layout(push_constant) uniform Push {
  int result_start;
  int source_start;
  int row_stride;
  int number_stride;
  int matrices_start;
  int regions_start;
  int rows;
  int rows_per_crop;
  int width;  // 2 for points, and 4 for boxes.
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, matrices);
DECLARE_LINEAR_SOURCE(3, regions);

void main() {
  if (global_index() >= uint(p.rows)) return;
  const int row = int(global_index()), crop = row / p.rows_per_crop;
  const vec4 given = uintBitsToFloat(LOAD_QUAD(source, p.source_start + row * p.row_stride, p.number_stride, p.width));
  const vec4 to_x = uintBitsToFloat(LOAD_QUAD(matrices, p.matrices_start + crop * 6, 1, 3));
  const vec4 to_y = uintBitsToFloat(LOAD_QUAD(matrices, p.matrices_start + crop * 6 + 3, 1, 3));
  vec4 moved;
  moved.xz = to_x[0] * given.xz + to_x[1] * given.yw + to_x[2];
  moved.yw = to_y[0] * given.xz + to_y[1] * given.yw + to_y[2];
  if (p.width == 4) {
    const vec4 region = uintBitsToFloat(LOAD_QUAD(regions, p.regions_start + crop * 4, 1, 4));
    moved = min(max(vec4(min(moved.xy, moved.zw), max(moved.xy, moved.zw)), region.xyxy), region.zwzw);
  }
  STORE_QUAD(result, p.result_start + row * p.width, 1, p.width, floatBitsToUint(moved));
}

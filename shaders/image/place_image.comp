// The matrix and region of each crop. One invocation owns one crop.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#define ROTATION_BINDING 3
#include "image/placement.glsl"

layout(push_constant) uniform Push {
  ivec2 image_size;
  Crops crops;
  int matrices_start;
  int regions_start;
} p;

DECLARE_LINEAR_RESULT(0, matrices);
DECLARE_LINEAR_RESULT(2, regions);

void main() {
  if (global_index() >= uint(p.crops.count)) return;
  const int crop = int(global_index());
  const vec2 size = vec2(p.image_size);
  const Placement place = find_placement(p.crops, crop, size);

  const vec2 far = in_image(place, vec2(p.crops.width, p.crops.height));
  const vec4 shown = vec4(max(min(place.origin, far), place.box.xy), min(max(place.origin, far), place.box.zw));
  const uvec4 region = floatBitsToUint(place.is_valid ? clamp(shown, vec4(0.0), size.xyxy) : vec4(0.0));
  STORE_QUAD(regions, p.regions_start + 4 * crop, 1, 4, region);

  UNROLLED(axis, 2) {
    const vec2 slopes = place.swaps_axes == (axis == 1) ? vec2(place.step[axis], 0.0) : vec2(0.0, place.step[axis]);
    const uvec4 row = floatBitsToUint(place.is_valid ? vec4(slopes, place.origin[axis], 0.0) : vec4(0.0));
    STORE_QUAD(matrices, p.matrices_start + 6 * crop + 3 * axis, 1, 3, row);
  }
}

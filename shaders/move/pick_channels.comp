// Each channel of the result is a channel of the source, as in a channel shuffle. One invocation owns a
// pixel tile. The weights hold the four channel numbers of each slice.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"
#define WEIGHTS_BINDING 2
#include "common/weights.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  int images;
  int slices;
} p;

DECLARE_PACKED_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, source);

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.images, p.slices);
  FOR_EACH_SLICE(tile, slice) {
    const ivec4 channels = ivec4(weight_words(slice));
    vec4 picked;
    UNROLLED(lane, 4) {
      const vec4 four = LOAD(source, p.source, tile.at, plane_of(p.source, tile.image, channels[lane] >> 2));
      const vec2 two = (channels[lane] & 2) == 0 ? four.xy : four.zw;
      picked[lane] = (channels[lane] & 1) == 0 ? two.x : two.y;
    }
    STORE(result, p.result, tile.at, plane_of(p.result, tile.image, slice), picked);
  }
}

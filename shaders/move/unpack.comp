// Writes a packed tensor to a strided one, which may be transposed or a part of a concatenation. One
// invocation owns a pixel tile.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"
#include "move/strided_image.glsl"

layout(push_constant) uniform Push {
  Planes source;
  StridedImage result;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, source);

void main() {
  const PixelTile tile = find_pixel_tile(p.source, p.result.images, (p.result.channels + 3) / 4);
  FOR_EACH_SLICE(tile, slice) {
    const uvec4 words = floatBitsToUint(LOAD(source, p.source, tile.at, plane_of(p.source, tile.image, slice)));
    const int start = slice_start(p.result, tile, slice);
    STORE_QUAD(result, start, p.result.channel_stride, p.result.channels - slice * 4, words);
  }
}

// Packs a strided tensor into planes, running the fused program on the way, so that an NHWC input is
// transposed and normalised by its first read. One invocation owns a pixel tile.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"
#include "move/strided_image.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes operand;
  StridedImage source;
} p;

#include "program/epilogue.glsl"

DECLARE_LINEAR_SOURCE(1, source);

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.source.images, (p.source.channels + 3) / 4);
  FOR_EACH_SLICE(tile, slice) {
    const int start = slice_start(p.source, tile, slice);
    const uvec4 words = LOAD_QUAD(source, start, p.source.channel_stride, p.source.channels - slice * 4);
    finish(tile.image, slice, tile.at, uintBitsToFloat(words));
  }
}

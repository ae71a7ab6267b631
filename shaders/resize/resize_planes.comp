// Nearest and bilinear resizing of packed tensors. One invocation owns one output pixel in TILE_SLICES
// slices, so the lookup of its sources is paid once for all of them.
#version 450
#include "common/grid.glsl"
#include "common/packed.glsl"
#include "common/pixel_tile.glsl"
#include "resize/tap_tables.glsl"

layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  int images;
  int slices;
  TapTables tables;
} p;

#include "program/epilogue.glsl"

DECLARE_PACKED_SOURCE(1, source);

#define TABLE_ENTRY weight
#include "resize/resampled.glsl"

void main() {
  const PixelTile tile = find_pixel_tile(p.result, p.images, p.slices);
  const Footprint from = footprint_of(tile.at, min(tile.image, p.images - 1));
  FOR_EACH_SLICE(tile, slice) {
    finish(tile.image, slice, tile.at, load_resampled(from, slice));
  }
}

// For kernels that only pass over a packed tensor: one invocation owns one pixel in TILE_SLICES slices, so
// neighbours touch neighbouring texels and the position is worked out once.

layout(constant_id = 30) const int TILE_SLICES = 1;

struct PixelTile {
  ivec2 at;
  int image;
  int first_slice;
  int end_slice;  // The range is empty for an invocation past the end.
};

PixelTile find_pixel_tile(const Planes planes, const int images, const int slices) {
  uint index = global_index();
  PixelTile tile;
  tile.at.x = take_digit(index, planes.width);
  tile.at.y = take_digit(index, planes.height);
  tile.first_slice = take_digit(index, (slices + TILE_SLICES - 1) / TILE_SLICES) * TILE_SLICES;
  tile.image = int(index);
  tile.end_slice = tile.image < images ? min(tile.first_slice + TILE_SLICES, slices) : 0;
  return tile;
}

#define FOR_EACH_SLICE(tile, slice) for (int slice = tile.first_slice; slice < tile.end_slice; ++slice)

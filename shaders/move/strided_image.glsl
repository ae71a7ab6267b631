// A strided tensor with the axes of a packed one, in any order in memory.

struct StridedImage {
  int start;
  int image_stride;
  int channel_stride;
  int row_stride;
  int column_stride;
  int images;
  int channels;
};

int slice_start(const StridedImage linear, const PixelTile tile, const int slice) {
  return linear.start + tile.image * linear.image_stride + slice * 4 * linear.channel_stride +
         tile.at.y * linear.row_stride + tile.at.x * linear.column_stride;
}

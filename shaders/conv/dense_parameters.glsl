// The push constants that the kernels of dense convolutions share.
layout(push_constant) uniform Push {
  Planes result;
  Planes source;
  Planes operand;
  ivec2 kernel;
  ivec2 stride;
  ivec2 dilation;
  ivec2 pad;
  int images;
  int groups;
  int source_slices;  // In one group.
  int result_slices;  // In one group.
  int pixel_blocks;
  int slice_blocks;
  int first_weight;
  int tile_weights;      // How far apart the weights of two tiles lie.
  int depthwise_weight;  // Where those of a fused depthwise convolution start.
} p;

// The push constants of image/paint.glsl, other than where its tensor and its frame lie.

struct Canvas {
  int result_start;
  int first_invocation;  // A result that one binding cannot hold takes several dispatches.
  int invocations;
  int source_width;
  int source_height;
  int channels;
  float zoom_x;  // From the mapped tensor's pixels to the source's.
  float zoom_y;
  float gain;
  float bias;
  int colour_count;
  uint background;
};

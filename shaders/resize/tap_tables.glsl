// Where the tables of resize/resampled.glsl start, in vectors.

struct TapTables {
  int columns;
  int rows;
  int images;
};

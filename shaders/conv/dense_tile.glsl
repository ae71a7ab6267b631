// The register tile of dense convolutions: TILE_PIXELS pixels by TILE_SLICES slices of output channels.
// Each input vector then feeds 16 * TILE_SLICES multiply-adds, and each weight vector 4 * TILE_PIXELS.
//
// A workgroup is PIXEL_LANES invocations across pixels by the rest across slices. Neighbours take
// neighbouring pixels, so loads coalesce; when all lanes are across pixels, weight loads are uniform.
//
// Weights of one tile: TILE_SLICES biases, then [tap][input slice][input lane][TILE_SLICES].

DECLARE_PACKED_SOURCE(1, source);

layout(constant_id = 30) const int TILE_PIXELS = 1;
layout(constant_id = 31) const int TILE_SLICES = 1;
layout(constant_id = 32) const int PIXEL_LANES = 64;
layout(constant_id = 33) const int INPUT_LANES = 4;     // Fewer when a group has under four input channels.
layout(constant_id = 34) const int LAST_SLICE_LANES = 4;
layout(constant_id = 35) const bool READS_PADDING = true;

vec4 sums[TILE_PIXELS * TILE_SLICES];

struct Tile {
  int pixel;  // The first; the others follow PIXEL_LANES apart.
  int slice;  // The first, within the group.
  int group;
  int weights;
  uint rest;  // What is left of the workgroup's index.
};

Tile find_tile() {
  const bool all_across_pixels = PIXEL_LANES == GROUP_SIZE;
  const int slice_lane = all_across_pixels ? 0 : local_index() / PIXEL_LANES;
  Tile tile;
  // Slices change fastest, so that workgroups which run together share their input in cache.
  tile.rest = uint(group_index());
  const int index = take_digit(tile.rest, p.slice_blocks) * (GROUP_SIZE / PIXEL_LANES) + slice_lane;
  tile.pixel = take_digit(tile.rest, p.pixel_blocks) * (PIXEL_LANES * TILE_PIXELS) + local_index() % PIXEL_LANES;
  tile.group = take_digit(tile.rest, p.groups);
  tile.slice = index * TILE_SLICES;
  const int tiles = (p.result_slices + TILE_SLICES - 1) / TILE_SLICES;
  const int tile_size = TILE_SLICES * (1 + p.kernel.x * p.kernel.y * p.source_slices * INPUT_LANES);
  tile.weights = p.first_weight + (tile.group * tiles + index) * tile_size;
  return tile;
}

void start_from_bias(const Tile tile) {
  UNROLLED(s, TILE_SLICES) {
    const vec4 bias = weight(tile.weights + s);
    UNROLLED(i, TILE_PIXELS) sums[i * TILE_SLICES + s] = bias;
  }
}

// Adds one tap of the kernel, which reads the source at corners[i] + shift.
void add_tap(const Tile tile, const int image, const int tap, const ivec2 corners[TILE_PIXELS],
             const ivec2 shift) {
  ivec2 at[TILE_PIXELS];
  bool inside[TILE_PIXELS];
  UNROLLED(i, TILE_PIXELS) {
    at[i] = corners[i] + shift;
    inside[i] = READS_PADDING ? contains(p.source, at[i]) : true;
    if (READS_PADDING) at[i] = nearest_inside(p.source, at[i]);
  }
  const int first_plane = plane_of(p.source, image, tile.group * p.source_slices);
  const int first_weight = tile.weights + TILE_SLICES * (1 + tap * p.source_slices * INPUT_LANES);
  for (int slice = 0; slice < p.source_slices; ++slice) {
    vec4 x[TILE_PIXELS];
    UNROLLED(i, TILE_PIXELS) {
      x[i] = LOAD(source, p.source, at[i], first_plane + slice);
      if (READS_PADDING) x[i] = mix(vec4(0.0), x[i], bvec4(inside[i]));
      if (LAST_SLICE_LANES < INPUT_LANES) {
        const int lanes = slice + 1 == p.source_slices ? LAST_SLICE_LANES : 4;
        x[i] = mix(vec4(0.0), x[i], lessThan(ivec4(0, 1, 2, 3), ivec4(lanes)));
      }
    }
    // Each sum takes its four products in a row, so where the tile spills it is reloaded only once.
    UNROLLED(s, TILE_SLICES) {
      vec4 w[INPUT_LANES];
      UNROLLED(lane, INPUT_LANES) w[lane] = weight(first_weight + (slice * INPUT_LANES + lane) * TILE_SLICES + s);
      UNROLLED(i, TILE_PIXELS) UNROLLED(lane, INPUT_LANES) {
        sums[i * TILE_SLICES + s] = fma(vec4(x[i][lane]), w[lane], sums[i * TILE_SLICES + s]);
      }
    }
  }
}

// Stores the pixels of the tile that lie within the result.
void finish_tile(const Tile tile, const int image, const ivec2 at[TILE_PIXELS]) {
  UNROLLED(i, TILE_PIXELS) {
    if (contains(p.result, at[i])) {
      UNROLLED(s, TILE_SLICES) {
        const int slice = tile.slice + s;
        if (slice < p.result_slices) {
          finish(image, tile.group * p.result_slices + slice, at[i], sums[i * TILE_SLICES + s]);
        }
      }
    }
  }
}

// The register tile of dense convolutions: TILE_PIXELS pixels by TILE_SLICES slices of output channels.
// Each input vector then feeds 16 * TILE_SLICES multiply-adds, and each weight vector 4 * TILE_PIXELS.
//
// A workgroup is PIXEL_LANES invocations across pixels, by SLICE_LANES across slices, by DEPTH_LANES that
// share the input slices of one tile, which keeps a large GPU busy with a small layer. Neighbours take
// neighbouring pixels, so loads coalesce; when all lanes are across pixels, weight loads are uniform.
//
// Weights of one tile: TILE_SLICES biases as floats, then [tap][input slice][TILE_SLICES][input lane].
//
// The includer declares `source`, and may define LOAD_INPUT to compute what it would hold.

#ifndef LOAD_INPUT
#define LOAD_INPUT(at, plane, slice) LOAD(source, p.source, at, plane)
#define INPUT_PLACE(at, plane) FLATTEN(source, p.source, at, plane)
#else
#define INPUT_PLACE(at, plane) ivec3(at, plane)
#endif

#ifdef FP16_ARITHMETIC
#define real4 f16vec4
real4 real_pair(const uvec2 words) { return real4(unpackFloat2x16(words.x), unpackFloat2x16(words.y)); }
#else
#define real4 vec4
real4 real_pair(const uvec2 words) { return from_halves(words); }
#endif

layout(constant_id = 30) const int TILE_PIXELS = 1;
layout(constant_id = 31) const int TILE_SLICES = 1;
layout(constant_id = 32) const int PIXEL_LANES = 64;
layout(constant_id = 33) const int INPUT_LANES = 4;  // Fewer when a group has under four input channels.
layout(constant_id = 34) const int LAST_SLICE_LANES = 4;
layout(constant_id = 35) const bool READS_PADDING = true;
layout(constant_id = 37) const int DEPTH_LANES = 1;
layout(constant_id = 38) const int UNROLL = 1;
// Images of one pixel, such as the rows of a matrix, are tiled as if they were the pixels of one row.
layout(constant_id = 39) const bool ACROSS_IMAGES = false;

const int SLICE_LANES = GROUP_SIZE / (PIXEL_LANES * DEPTH_LANES);
const int TILE_SIZE = TILE_PIXELS * TILE_SLICES;
// The weights from one input slice to one output slice, in loads.
const int BLOCK_LOADS = HOLDS_HALVES(WEIGHTS_BINDING) ? (INPUT_LANES + 1) / 2 : INPUT_LANES;
const int SHARED_SUMS = DEPTH_LANES > 1 ? GROUP_SIZE * TILE_SIZE : 1;

real4 sums[TILE_SIZE];
shared vec4 shared_sums[SHARED_SUMS];

struct Tile {
  int pixel;  // The first; the others follow PIXEL_LANES apart.
  int slice;  // The first, within the group.
  int depth;  // This invocation's lane.
  int group;
  int weights;
  uint rest;  // What is left of the workgroup's index.
};

Tile find_tile() {
  const int slice_lane = SLICE_LANES == 1 ? 0 : local_index() / PIXEL_LANES % SLICE_LANES;
  Tile tile;
  tile.depth = DEPTH_LANES == 1 ? 0 : local_index() / (PIXEL_LANES * SLICE_LANES);
  // Slices change fastest, so that workgroups which run together share their input in cache.
  tile.rest = uint(group_index());
  const int index = take_digit(tile.rest, p.slice_blocks) * SLICE_LANES + slice_lane;
  tile.pixel = take_digit(tile.rest, p.pixel_blocks) * (PIXEL_LANES * TILE_PIXELS) + local_index() % PIXEL_LANES;
  tile.group = take_digit(tile.rest, p.groups);
  tile.slice = index * TILE_SLICES;
  const int tiles = (p.result_slices + TILE_SLICES - 1) / TILE_SLICES;
  tile.weights = p.first_weight + (tile.group * tiles + min(index, tiles - 1)) * p.tile_weights;
  return tile;
}

// Lanes that share a tile must all reach the barrier.
bool is_idle(const Tile tile, const int image) {
  return image >= (ACROSS_IMAGES ? 1 : p.images) || (DEPTH_LANES == 1 && tile.slice >= p.result_slices);
}

void start_from_bias(const Tile tile) {
  UNROLLED(s, TILE_SLICES) {
    const real4 bias = real4(mix(vec4(0.0), weight(tile.weights + s), bvec4(tile.depth == 0)));
    UNROLLED(i, TILE_PIXELS) sums[i * TILE_SLICES + s] = bias;
  }
}

// Where the tile's pixels read one tap.
ivec3 tap_at[TILE_PIXELS];
bool tap_inside[TILE_PIXELS];

void add_slice(const int slice, const int first_weight) {
  real4 x[TILE_PIXELS];
  UNROLLED(i, TILE_PIXELS) {
    x[i] = real4(LOAD_INPUT(tap_at[i].xy, tap_at[i].z + slice, slice));
    if (READS_PADDING) x[i] = mix(real4(0.0), x[i], bvec4(tap_inside[i]));
    if (LAST_SLICE_LANES < INPUT_LANES) {
      const int lanes = slice + 1 == p.source_slices ? LAST_SLICE_LANES : 4;
      x[i] = mix(real4(0.0), x[i], lessThan(ivec4(0, 1, 2, 3), ivec4(lanes)));
    }
  }
  // Each sum takes its four products in a row, so where the tile spills it is reloaded only once.
  UNROLLED(s, TILE_SLICES) {
    real4 w[4];
    UNROLLED(load, BLOCK_LOADS) {
      const uvec4 words = weight_words(first_weight + (slice * TILE_SLICES + s) * BLOCK_LOADS + load);
      if (HOLDS_HALVES(WEIGHTS_BINDING)) {
        w[2 * load] = real_pair(words.xy);
        w[2 * load + 1] = real_pair(words.zw);
      } else {
        w[load] = real4(uintBitsToFloat(words));
      }
    }
    UNROLLED(i, TILE_PIXELS) UNROLLED(lane, INPUT_LANES) {
      sums[i * TILE_SLICES + s] = fma(real4(x[i][lane]), w[lane], sums[i * TILE_SLICES + s]);
    }
  }
}

// Adds one tap of the kernel, which reads the source at corners[i] + shift.
void add_tap(const Tile tile, const int image, const int tap, const ivec2 corners[TILE_PIXELS],
             const ivec2 shift) {
  UNROLLED(i, TILE_PIXELS) {
    const ivec2 at = ACROSS_IMAGES ? ivec2(0) : corners[i] + shift;
    tap_inside[i] = READS_PADDING ? contains(p.source, at) : true;
    const ivec2 inside = READS_PADDING ? nearest_inside(p.source, at) : at;
    const int plane = plane_of(p.source, ACROSS_IMAGES ? corners[i].x : image, tile.group * p.source_slices);
    tap_at[i] = INPUT_PLACE(inside, plane);
  }
  const int first_weight = tile.weights + TILE_SLICES * (1 + tap * p.source_slices * BLOCK_LOADS);
  if (INPUT_LANES < 4) {
    add_slice(0, first_weight);
  } else {
    // UNROLL * DEPTH_LANES divides the slices, unless UNROLL is 1.
    for (int slice = tile.depth; slice < p.source_slices; slice += UNROLL * DEPTH_LANES) {
      UNROLLED(next, UNROLL) add_slice(slice + next * DEPTH_LANES, first_weight);
    }
  }
}

vec4 sum_over_lanes(const Tile tile, const int element) {
  if (DEPTH_LANES == 1) return vec4(sums[element]);
  const int lanes = PIXEL_LANES * SLICE_LANES;
  vec4 total = vec4(0.0);
  UNROLLED(lane, DEPTH_LANES) total += shared_sums[element * GROUP_SIZE + lane * lanes + local_index() % lanes];
  return total;
}

bool is_in_result(const ivec2 at) { return ACROSS_IMAGES ? at.x < p.images : contains(p.result, at); }

void finish_slice(const Tile tile, const int image, const int slice, const ivec2 at, const vec4 sum) {
  finish(ACROSS_IMAGES ? at.x : image, tile.group * p.result_slices + slice, ACROSS_IMAGES ? ivec2(0) : at, sum);
}

// Sums are picked by selection, since an index that varies would move the tile out of registers.
void finish_in_loops(const Tile tile, const int image, const ivec2 at[TILE_PIXELS]) {
  ROLLED(pixel, TILE_PIXELS) {
    ivec2 place = at[0];
    real4 row[TILE_SLICES];
    UNROLLED(s, TILE_SLICES) row[s] = sums[s];
    UNROLLED(i, TILE_PIXELS) {
      place = mix(place, at[i], bvec2(i == pixel));
      UNROLLED(s, TILE_SLICES) row[s] = mix(row[s], sums[i * TILE_SLICES + s], bvec4(i == pixel));
    }
    ROLLED(next, TILE_SLICES) {
      real4 sum = row[0];
      UNROLLED(s, TILE_SLICES) sum = mix(sum, row[s], bvec4(s == next));
      if (is_in_result(place) && tile.slice + next < p.result_slices)
        finish_slice(tile, image, tile.slice + next, place, vec4(sum));
    }
  }
}

// Stores the pixels of the tile that lie within the result. Lanes that share it take turns.
void finish_tile(const Tile tile, const int image, const ivec2 at[TILE_PIXELS]) {
  if (ROLLS_EPILOGUE && DEPTH_LANES == 1) {
    finish_in_loops(tile, image, at);
    return;
  }
  if (DEPTH_LANES > 1) {
    UNROLLED(element, TILE_SIZE) shared_sums[element * GROUP_SIZE + local_index()] = vec4(sums[element]);
    barrier();
  }
  UNROLLED(i, TILE_PIXELS) {
    if (is_in_result(at[i])) {
      UNROLLED(s, TILE_SLICES) {
        const int slice = tile.slice + s, element = i * TILE_SLICES + s;
        if (slice < p.result_slices && element % DEPTH_LANES == tile.depth)
          finish_slice(tile, image, slice, at[i], sum_over_lanes(tile, element));
      }
    }
  }
}

// The tile's pixels in a convolution that is not transposed.
void find_pixels(const Tile tile, out ivec2 at[TILE_PIXELS]) {
  UNROLLED(i, TILE_PIXELS) {
    uint pixel = uint(tile.pixel + i * PIXEL_LANES);
    at[i].x = ACROSS_IMAGES ? int(pixel) : take_digit(pixel, p.result.width);
    at[i].y = ACROSS_IMAGES ? 0 : int(pixel);
  }
}

// The corners of their windows. Pixels past the end work on the last row, and are not stored.
void find_corners(const ivec2 at[TILE_PIXELS], out ivec2 corners[TILE_PIXELS]) {
  UNROLLED(i, TILE_PIXELS) {
    const int row = min(at[i].y, p.result.height - 1);
    corners[i] = ACROSS_IMAGES ? min(at[i], p.images - 1) : ivec2(at[i].x, row) * p.stride - p.pad;
  }
}

// Pools bilinear samples in the bins of boxes. One invocation owns one bin in four channels, which share
// their samples. It visits only samples near the image, so no box, however large, makes it run long.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/floats.glsl"

// Pairs are (x, y).
layout(push_constant) uniform Push {
  ivec2 size;
  ivec2 bins;
  ivec2 most_samples;
  int result_start;
  int source_start;
  int boxes_start;
  int images_start;
  int box_count;
  int image_count;
  int channels;
  int samples;  // Along each axis of a bin; 0 for its size, rounded up.
  float scale;
  int first_row;  // The rows of samples before this one are in the result already.
  int rows_at_once;
} p;

layout(constant_id = 30) const bool TAKES_MAXIMUM = false;
layout(constant_id = 31) const bool HALF_PIXEL = true;

layout(binding = 0) buffer result_block { uint result[]; };
DECLARE_LINEAR_SOURCE(1, source);
DECLARE_LINEAR_SOURCE(2, boxes);
DECLARE_LINEAR_SOURCE(3, images);

struct Bin {
  vec2 start;  // Of sample 0.
  vec2 spacing;
  vec2 count;
  vec2 skipped;
  ivec2 visited;
};

// Exact where the quotient is a whole number, which a device's division need not be.
vec2 quotient_rounded_up(const vec2 a, const vec2 b) {
  const vec2 nearest = round(a / b);
  return nearest + vec2(lessThan(nearest * b, a));
}

Bin find_bin(const int box, const ivec2 at) {
  precise vec4 edges =
      uintBitsToFloat(LOAD_QUAD(boxes, p.boxes_start + 4 * box, 1, 4)) * p.scale - (HALF_PIXEL ? 0.5 : 0.0);
  precise vec2 spans = edges.zw - edges.xy;
  const vec2 lengths = HALF_PIXEL ? spans : max_or_nan(spans.xyxy, vec4(1.0)).xy, sizes = lengths / vec2(p.bins);
  Bin bin;
  bin.count = p.samples > 0 ? vec2(p.samples) : quotient_rounded_up(lengths, vec2(p.bins));
  bin.spacing = sizes / bin.count;
  bin.start = edges.xy + vec2(at) * sizes + 0.5 * bin.spacing;
  bin.skipped = p.samples > 0 ? vec2(0.0) : max(floor((-1.0 - bin.start) / bin.spacing), 0.0);
  bin.visited = min(ivec2(clamp(bin.count - bin.skipped, vec2(0.0), vec2(p.most_samples))), p.most_samples);
  const bool is_finite = !any(is_nan(lengths.xyxy)) && !any(is_infinite(lengths.xyxy));
  if (!is_finite || any(lessThanEqual(bin.count, vec2(0.0)))) {
    bin.count = vec2(1.0);
    bin.visited = ivec2(0);
  }
  return bin;
}

vec4 pooled(const vec4 a, const vec4 b) { return TAKES_MAXIMUM ? max_or_nan(a, b) : a + b; }

vec4 weighted(const int planes, const int count, const int x, const int y, const float weight) {
  return weight * uintBitsToFloat(LOAD_QUAD(source, planes + y * p.size.x + x, p.size.x * p.size.y, count));
}

vec4 sample_at(const int planes, const int count, const vec2 position) {
  if (!all(greaterThanEqual(position, vec2(-1.0))) || !all(lessThanEqual(position, vec2(p.size)))) return vec4(0.0);
  const vec2 held = clamp(position, vec2(0.0), vec2(p.size - 1)), far = held - floor(held), near = 1.0 - far;
  const ivec2 low = clamp(ivec2(held), ivec2(0), p.size - 1), high = min(low + 1, p.size - 1);
  return pooled(pooled(weighted(planes, count, low.x, low.y, near.x * near.y),
                       weighted(planes, count, high.x, low.y, far.x * near.y)),
                pooled(weighted(planes, count, low.x, high.y, near.x * far.y),
                       weighted(planes, count, high.x, high.y, far.x * far.y)));
}

void main() {
  uint index = global_index();
  const int bins = p.bins.x * p.bins.y, place = take_digit(index, bins);
  const int channel = take_digit(index, (p.channels + 3) / 4) * 4;
  if (index >= uint(p.box_count)) return;
  const int box = int(index), count = p.channels - channel;
  const Bin bin = find_bin(box, ivec2(place % p.bins.x, place / p.bins.x));
  if (p.first_row > 0 && p.first_row >= bin.visited.y) return;

  const int image = clamp(int(images[p.images_start + box]), 0, p.image_count - 1);
  const int planes = p.source_start + (image * p.channels + channel) * p.size.x * p.size.y;
  vec4 total = vec4(TAKES_MAXIMUM && vec2(bin.visited) == bin.count ? -INFINITY : 0.0);
  for (int y = p.first_row; y < min(bin.visited.y, p.first_row + p.rows_at_once); ++y) {
    for (int x = 0; x < bin.visited.x; ++x) {
      total = pooled(total, sample_at(planes, count, bin.start + (bin.skipped + vec2(x, y)) * bin.spacing));
    }
  }
  if (!TAKES_MAXIMUM) total /= bin.count.x * bin.count.y;

  const int start = p.result_start + (box * p.channels + channel) * bins + place;
  if (p.first_row > 0) total = pooled(total, uintBitsToFloat(LOAD_QUAD(result, start, bins, count)));
  const uvec4 words = floatBitsToUint(total);
  STORE_QUAD(result, start, bins, count, words);
}

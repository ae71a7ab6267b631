// Draws a small tensor as a large image, straight into dense pixels; see ops/paint_image/paint_image.h. One
// invocation owns one pixel, or the four that share a word, so that no two write the same word.
//
// The includer declares the push constants `p`, with the members used here, and defines load_slice().
#include "image/srgb.glsl"
#include "reduce/ranking.glsl"

layout(constant_id = 37) const int READING = 0;
layout(constant_id = 38) const int PAINT = 0;
layout(constant_id = 39) const int FORMAT = 0;
layout(constant_id = 40) const bool THRESHOLDS = false;
layout(constant_id = 41) const bool SWAPS_RED_AND_BLUE = false;
layout(constant_id = 42) const bool ENCODES_SRGB = false;

const int NEAREST = 0, BILINEAR = 1, HIGHEST = 2;
const int VALUES = 0, PALETTE = 1, OVERLAY = 2, CUT_OUT = 3;
const int WORDS = 0, R8 = 1, R32F = 2, RGBA8 = 3, RGBA16F = 4;
const bool FINDS_CLASSES = READING == HIGHEST || THRESHOLDS || ELEMENT != FLOAT;

// These keep rounding from deciding ties.
const float EDGE_SLACK = 1.0 / 256.0;
const float TIE_SLACK = 1.0 / 1024.0;

DECLARE_LINEAR_RESULT(0, result);
layout(binding = 5) uniform matrix_block { vec4 matrix_start; vec2 matrix_end; };
layout(binding = 6) uniform region_block { vec4 region; };
layout(binding = 7) uniform threshold_block { float threshold; };
layout(binding = 8) uniform opacity_block { float opacity; };
layout(binding = 9) uniform colours_block { uvec4 colours[256]; };

// NaN gives 0.
vec4 held_within(const vec4 x, const float most) { return mix(clamp(x, 0.0, most), vec4(0.0), is_nan(x)); }

// The four pixels round a point of the tensor.
struct Square {
  ivec2 low;
  ivec2 high;
  vec2 far;
};

vec2 in_tensor(const vec2 point) {
  const vec2 across = matrix_start.xy, down = vec2(matrix_start.w, matrix_end.x);
  const vec2 moved = point - vec2(matrix_start.z, matrix_end.y);
  const float determinant = across.x * down.y - across.y * down.x;
  const vec2 mapped = vec2(down.y * moved.x - across.y * moved.y, across.x * moved.y - down.x * moved.x) / determinant;
  return held_within((mapped * vec2(p.canvas.zoom_x, p.canvas.zoom_y)).xyxy, 1e9).xy;
}

Square square_at(const vec2 point) {
  const ivec2 last = ivec2(p.canvas.source_width, p.canvas.source_height) - 1;
  const vec2 corner = floor(READING == NEAREST ? point + TIE_SLACK : point - 0.5);
  const vec2 far = point - 0.5 - corner;
  // A pixel without a share must stay out, since infinity times 0 is NaN. Its neighbour then counts twice.
  const bvec2 only_low = lessThanEqual(far, vec2(0.0)), only_high = greaterThanEqual(far, vec2(1.0));
  const ivec2 low = ivec2(corner) + ivec2(only_high), high = ivec2(corner) + ivec2(not(only_low));
  return Square(clamp(low, ivec2(0), last), clamp(high, ivec2(0), last), mix(far, vec2(0.5), equal(low, high)));
}

vec4 blend_row(const Square square, const int y, const int slice) {
  return uintBitsToFloat(load_slice(ivec2(square.low.x, y), slice)) * (1.0 - square.far.x) +
         uintBitsToFloat(load_slice(ivec2(square.high.x, y), slice)) * square.far.x;
}

uvec4 read_slice(const Square square, const int slice) {
  if (READING == NEAREST) return load_slice(square.low, slice);
  return floatBitsToUint(blend_row(square, square.low.y, slice) * (1.0 - square.far.y) +
                         blend_row(square, square.high.y, slice) * square.far.y);
}

// No float has the key 0, so the first channel always beats no_candidate().
uint highest_channel(const Square square) {
  uvec2 best = no_candidate();
  for (int slice = 0; slice * 4 < p.canvas.channels; ++slice) {
    const uvec4 keys = keys_of(read_slice(square, slice));
    UNROLLED(lane, 4) {
      const int channel = slice * 4 + lane;
      if (channel < p.canvas.channels && keys[lane] > best.x) best = uvec2(keys[lane], channel);
    }
  }
  return best.y;
}

// Four channels as words, or a class in the first.
uvec4 find(const ivec2 at, const int slice) {
  const vec2 centre = vec2(at) + 0.5, nudged = centre + EDGE_SLACK;
  if (!all(greaterThanEqual(nudged, region.xy)) || !all(lessThan(nudged, region.zw))) return uvec4(0u);
  const Square square = square_at(in_tensor(centre));
  if (READING == HIGHEST) return uvec4(highest_channel(square));
  const uvec4 words = read_slice(square, slice);
  return THRESHOLDS ? uvec4(uintBitsToFloat(words.x) > threshold) : words;
}

vec4 colour_number(const int number) { return vec4(bytes_of(colours[number >> 2][number & 3])); }

vec4 colour_of(const uint found) {
  const int last = p.canvas.colour_count - 1;
  if (FINDS_CLASSES) {
    if (int(found) < 0) return vec4(0.0);
    return colour_number(PAINT == CUT_OUT ? min(int(found), last) : int(found % uint(last + 1)));
  }
  const float position = held_within(vec4(uintBitsToFloat(found)), 1.0).x * float(last);
  return mix(colour_number(int(position)), colour_number(min(int(position) + 1, last)), fract(position));
}

vec4 values_as_colour(const uvec4 found) {
  const vec4 numbers = !FINDS_CLASSES ? uintBitsToFloat(found) : ELEMENT == UNSIGNED ? vec4(found) : vec4(ivec4(found));
  vec4 colour = numbers * p.canvas.gain + p.canvas.bias;
  const int channels = READING == HIGHEST ? 1 : p.canvas.channels;
  if (channels == 1) colour = colour.rrrr;
  if (channels < 4) colour.a = FORMAT == RGBA16F ? 1.0 : 255.0;
  if (ENCODES_SRGB) colour.rgb = 255.0 * linear_to_srgb(held_within(colour, 255.0).rgb / 255.0);
  return SWAPS_RED_AND_BLUE ? colour.bgra : colour;
}

vec4 over_background(const vec4 frame, const float kept) {
  const vec4 background = vec4(bytes_of(p.canvas.background));
  const float front = frame.a * kept, back = background.a * (1.0 - front / 255.0);
  return front > 0.0 ? vec4(mix(frame.rgb, background.rgb, back / (front + back)), front + back) : background;
}

ivec2 pixel_number(const int number) { return ivec2(number % p.image.width, number / p.image.width); }

vec4 paint(const int number) {
  const ivec2 at = pixel_number(number);
  const uvec4 found = find(at, 0);
  if (PAINT == VALUES) return values_as_colour(found);
  const vec4 colour = colour_of(found.x);
  if (PAINT == PALETTE) return colour;
  const vec4 frame = load_pixel(p.image, at);
  if (PAINT == CUT_OUT) return over_background(frame, colour.a / 255.0);
  return mix(frame, vec4(colour.rgb, 255.0), held_within(vec4(opacity), 1.0).x * colour.a / 255.0);
}

uint to_bytes(const vec4 levels) { return word_of(uvec4(held_within(levels, 255.0) + (0.5 + TIE_SLACK))); }

void store_channels(const int pixel_count) {
  uint slice = global_index();
  const int pixel = take_digit(slice, pixel_count), channel = 4 * int(slice);
  const uvec4 words = find(pixel_number(pixel), int(slice));
  STORE_QUAD(result, p.canvas.result_start + channel * pixel_count + pixel, pixel_count, p.canvas.channels - channel, words);
}

void main() {
  if (global_index() >= uint(p.canvas.invocations)) return;
  const int pixel_count = p.image.width * p.image.height;
  const int own = int(global_index()), number = p.canvas.first_invocation + own, word = p.canvas.result_start + own;
  if (FORMAT == WORDS) {
    if (READING != HIGHEST && p.canvas.channels > 1) {
      store_channels(pixel_count);
    } else {
      result[word] = find(pixel_number(number), 0).x;
    }
  } else if (FORMAT == R8) {
    vec4 levels = vec4(0.0);
    for (int lane = 0; lane < 4; ++lane) levels = vec4(levels.yzw, paint(min(4 * number + lane, pixel_count - 1)).r);
    result[word] = to_bytes(levels);
  } else if (FORMAT == RGBA16F) {
    const vec4 colour = paint(number);
    result[word + own] = packHalf2x16(colour.rg);
    result[word + own + 1] = packHalf2x16(colour.ba);
  } else {
    const vec4 colour = paint(number);
    result[word] = FORMAT == R32F ? floatBitsToUint(colour.r) : to_bytes(colour);
  }
}

// Crops, turns, resizes and normalises 8-bit pixels. One invocation owns one pixel of the tensor, or, where an
// antialiased pixel covers very many, a team does and shares out the columns.
//
// The includer declares the push constants `p`, with the members used here, and defines store().
#include "image/srgb.glsl"

layout(constant_id = 41) const bool ANTIALIASES = false;
layout(constant_id = 42) const bool DECODES_SRGB = false;
layout(constant_id = 43) const int CHANNELS = 0;

const int BGR = 1;
const int GREY = 3;
// Keeps rounding from deciding on which side of an edge a point lies.
const float SLACK = 1.0 / 256.0;

#define PARTIAL vec4
vec4 join(const vec4 a, const vec4 b) { return a + b; }
#include "reduce/team.glsl"

#define VECTOR(array) vec4(array[0], array[1], array[2], array[3])

vec4 load_light(const ivec2 at) {
  const vec4 pixel = load_pixel(p.image, at);
  return DECODES_SRGB ? vec4(255.0 * srgb_to_linear(pixel.rgb / 255.0), pixel.a) : pixel;
}

// These read only the pixels from `first` to `last`.
vec4 bilinear(const vec2 point, const ivec2 first, const ivec2 last) {
  const vec2 corner = floor(point - 0.5), far = point - 0.5 - corner;
  const ivec2 low = clamp(ivec2(corner), first, last), high = clamp(ivec2(corner) + 1, first, last);
  return mix(mix(load_light(low), load_light(ivec2(high.x, low.y)), far.x),
             mix(load_light(ivec2(low.x, high.y)), load_light(high), far.x), far.y);
}

vec4 triangle(const vec2 point, const vec2 radius, const ivec2 first, const ivec2 last, const bool is_wanted) {
  const ivec2 low = max(ivec2(floor(point - radius + 0.5)), first);
  const ivec2 high = is_wanted ? min(ivec2(floor(point + radius - 0.5)), last) : ivec2(-1);
  const vec2 slope = 1.0 / radius;
  vec4 total = vec4(0.0);
  float total_weight = 0.0;
  for (int y = low.y; y <= high.y; ++y) {
    vec4 row = vec4(0.0);
    float row_weight = 0.0;
    for (int x = low.x + team_member(); x <= high.x; x += TEAM_SIZE) {
      const float weight = max(1.0 - abs(float(x) + 0.5 - point.x) * slope.x, 0.0);
      row += weight * load_light(ivec2(x, y));
      row_weight += weight;
    }
    const float weight = max(1.0 - abs(float(y) + 0.5 - point.y) * slope.y, 0.0);
    total += weight * row;
    total_weight += weight * row_weight;
  }
  return join_team(total) / join_team(vec4(total_weight));
}

vec4 in_channel_order(const vec4 pixel) {
  if (CHANNELS == GREY) return vec4(dot(pixel.rgb, vec3(0.299, 0.587, 0.114)));
  return CHANNELS == BGR ? pixel.bgra : pixel;
}

void main() {
  uint index = team_index();
  ivec2 at;
  at.x = take_digit(index, p.crops.width);
  at.y = take_digit(index, p.crops.height);
  const bool exists = index < uint(p.crops.count);
  const ivec2 size = ivec2(p.image.width, p.image.height);
  const Placement place = find_placement(p.crops, exists ? int(index) : 0, vec2(size));

  const vec2 centre = vec2(at) + 0.5, point = in_image(place, centre);
  const bool is_shown = exists && place.is_valid && all(greaterThan(centre, place.content.xy)) &&
                        all(lessThan(centre, place.content.zw)) && all(greaterThanEqual(point, vec2(-SLACK))) &&
                        all(lessThanEqual(point, vec2(size) + SLACK));
  const ivec2 first = clamp(ivec2(floor(place.box.xy + SLACK)), ivec2(0), size - 1);
  const ivec2 last = clamp(ivec2(ceil(place.box.zw - SLACK)) - 1, first, size - 1);
  const vec2 held = clamp(point, vec2(first), vec2(last + 1));

  vec4 pixel = vec4(0.0);
  if (ANTIALIASES) {
    pixel = triangle(held, clamp(abs(place.step), 1.0, p.widest_radius), first, last, is_shown);
  } else if (is_shown) {
    pixel = bilinear(held, first, last);
  }
  if (!exists || team_member() != 0) return;
  store(int(index), at, (is_shown ? in_channel_order(pixel) : VECTOR(p.pad)) * VECTOR(p.gain) + VECTOR(p.bias));
}

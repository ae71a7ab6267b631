// Reads `source` as if it had been resized. The weights hold a table: for each output column, then each
// row, two source positions and the second one's share. Expects push constants `p` with `source`.

layout(constant_id = 40) const bool BLENDS = true;

struct Footprint {
  ivec2 xs;
  ivec2 ys;
  vec2 shares;
};

Footprint footprint_of(const ivec2 at, const int table, const int width) {
  const vec4 column = weight(table + at.x), row = weight(table + width + at.y);
  return Footprint(ivec2(column.xy), ivec2(row.xy), vec2(column.z, row.z));
}

// A source without a share must stay out, since infinity times 0 is NaN.
vec4 blend(const vec4 a, const vec4 b, const float share) {
  return mix(a * (1.0 - share) + b * share, a, bvec4(share == 0.0));
}

vec4 load_resampled(const Footprint from, const int plane) {
#define CORNER(i, j) LOAD(source, p.source, ivec2(from.xs[i], from.ys[j]), plane)
  if (!BLENDS) return CORNER(0, 0);
  return blend(blend(CORNER(0, 0), CORNER(1, 0), from.shares.x), blend(CORNER(0, 1), CORNER(1, 1), from.shares.x),
               from.shares.y);
}

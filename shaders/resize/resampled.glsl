// Reads `source` as if it had been resized along its columns, rows and images. For each position along each
// of those, a table holds two taps to a vector: their sources, then their shares. No share is 0, since
// infinity times 0 is NaN. Where the first source is -1, its share is the result.
//
// Expects push constants `p` with `source` and `tables`, and TABLE_ENTRY(index).

// Up to four, or 0 for an axis that is not resized and has no table.
layout(constant_id = 43) const int TAPS_0 = 0;
layout(constant_id = 44) const int TAPS_1 = 0;
layout(constant_id = 45) const int TAPS_2 = 0;
layout(constant_id = 46) const bool EXTRAPOLATES = false;

struct Taps {
  ivec4 sources;
  vec4 shares;
};

struct Footprint {
  Taps x;
  Taps y;
  Taps image;
  bool is_outside;
  float outside;
};

Taps taps_of(const int count, const int start, const int position, inout Footprint from) {
  if (count == 0) return Taps(ivec4(position), vec4(1.0));
  const int entry = start + position * ((count + 1) / 2);
  const vec4 low = TABLE_ENTRY(entry), high = count > 2 ? TABLE_ENTRY(entry + 1) : low;
  ivec4 sources = ivec4(low.xy, high.xy);
  if (EXTRAPOLATES && sources.x < 0) {
    from.is_outside = true;
    from.outside = low.z;
    sources = ivec4(0);
  }
  return Taps(sources, vec4(low.zw, high.zw));
}

Footprint footprint_of(const ivec2 at, const int image) {
  Footprint from;
  from.is_outside = false;
  from.outside = 0.0;
  const Taps x = taps_of(TAPS_0, p.tables.columns, at.x, from), y = taps_of(TAPS_1, p.tables.rows, at.y, from);
  const Taps images = taps_of(TAPS_2, p.tables.images, image, from);
  return Footprint(x, y, images, from.is_outside, from.outside);
}

#define FOR_EACH_TAP(i, count) UNROLLED(i, count > 1 ? count : 1)
#define ADD_TAP(sum, value, taps, i, count) \
  sum = count <= 1 ? value : i == 0 ? value * taps.shares[i] : sum + value * taps.shares[i]

vec4 load_resampled(const Footprint from, const int slice) {
  vec4 row = vec4(0.0), picture = vec4(0.0), total = vec4(0.0);
  FOR_EACH_TAP(k, TAPS_2) {
    const int plane = plane_of(p.source, from.image.sources[k], slice);
    FOR_EACH_TAP(j, TAPS_1) {
      FOR_EACH_TAP(i, TAPS_0) {
        const vec4 value = LOAD(source, p.source, ivec2(from.x.sources[i], from.y.sources[j]), plane);
        ADD_TAP(row, value, from.x, i, TAPS_0);
      }
      ADD_TAP(picture, row, from.y, j, TAPS_1);
    }
    ADD_TAP(total, picture, from.image, k, TAPS_2);
  }
  return EXTRAPOLATES && from.is_outside ? vec4(from.outside) : total;
}

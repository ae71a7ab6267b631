// The order of ArgMax and ArgMin. A candidate is (key, position): the key is a word that is larger for a
// better element, with NaN best of all and the two zeros equal. Ties go by position, so the result does not
// depend on how the work was shared out.

layout(constant_id = 32) const bool SMALLEST = false;
layout(constant_id = 33) const int ELEMENT = FLOAT;
layout(constant_id = 34) const bool LAST_OF_TIES = false;

uvec4 keys_of(const uvec4 words) {
  const uvec4 magnitude = words & 0x7fffffffu;
  uvec4 keys = words;
  if (ELEMENT == FLOAT) keys = mix(magnitude, -magnitude, lessThan(ivec4(words), ivec4(0)));
  if (ELEMENT != UNSIGNED) keys ^= 0x80000000u;
  if (SMALLEST) keys = ~keys;
  if (ELEMENT == FLOAT) keys = mix(keys, uvec4(0xffffffffu), greaterThan(magnitude, uvec4(0x7f800000u)));
  return keys;
}

bvec4 beats_earlier(const uvec4 keys, const uvec4 earlier) {
  return LAST_OF_TIES ? greaterThanEqual(keys, earlier) : greaterThan(keys, earlier);
}

// Loses to every element, or equals it.
uvec2 no_candidate() { return uvec2(0u, LAST_OF_TIES ? 0u : 0xffffffffu); }

uvec2 join(const uvec2 a, const uvec2 b) {
  const bool wins_tie = LAST_OF_TIES ? b.y > a.y : b.y < a.y;
  return mix(a, b, bvec2(b.x == a.x ? wins_tie : b.x > a.x));
}

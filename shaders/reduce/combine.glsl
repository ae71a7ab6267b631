// The operation of a reduction, on four words at once.
#include "common/floats.glsl"

const int SUM = 0;
const int PRODUCT = 1;
const int MAXIMUM = 2;
const int MINIMUM = 3;
layout(constant_id = 32) const int KIND = SUM;
layout(constant_id = 33) const int ELEMENT = FLOAT;

uvec4 identity() {
  if (KIND == SUM) return uvec4(0u);
  if (KIND == PRODUCT) return uvec4(ELEMENT == FLOAT ? floatBitsToUint(1.0) : 1u);
  if (KIND == MAXIMUM) return uvec4(ELEMENT == FLOAT ? 0xff800000u : ELEMENT == SIGNED ? 0x80000000u : 0u);
  return uvec4(ELEMENT == FLOAT ? 0x7f800000u : ELEMENT == SIGNED ? 0x7fffffffu : 0xffffffffu);
}

uvec4 combine(const uvec4 a, const uvec4 b) {
  if (ELEMENT == FLOAT) {
    const vec4 x = uintBitsToFloat(a), y = uintBitsToFloat(b);
    if (KIND == SUM) return floatBitsToUint(x + y);
    if (KIND == PRODUCT) return floatBitsToUint(x * y);
    return floatBitsToUint(KIND == MAXIMUM ? max_or_nan(x, y) : min_or_nan(x, y));
  }
  if (KIND == SUM) return a + b;
  if (KIND == PRODUCT) return a * b;
  if (ELEMENT == UNSIGNED) return KIND == MAXIMUM ? max(a, b) : min(a, b);
  return uvec4(KIND == MAXIMUM ? max(ivec4(a), ivec4(b)) : min(ivec4(a), ivec4(b)));
}

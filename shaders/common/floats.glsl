// Infinity and NaN, which GLSL's own functions leave undefined.
#ifndef FLOATS_GLSL
#define FLOATS_GLSL

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)

// By the bits, since a driver may assume that floats are numbers.
bvec4 is_nan(const vec4 x) { return greaterThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
bvec4 is_infinite(const vec4 x) { return equal(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }

vec4 keep_nan(const vec4 x, const vec4 otherwise) { return mix(otherwise, x, isnan(x)); }
vec4 max_or_nan(const vec4 a, const vec4 b) { return keep_nan(a, keep_nan(b, max(a, b))); }
vec4 min_or_nan(const vec4 a, const vec4 b) { return keep_nan(a, keep_nan(b, min(a, b))); }

vec4 safe_exp(const vec4 x) {
  const vec4 finite = exp(clamp(x, -104.0, 88.73));
  return keep_nan(x, mix(mix(finite, vec4(0.0), lessThan(x, vec4(-104.0))), vec4(INFINITY),
                         greaterThan(x, vec4(88.72283))));
}

vec4 safe_log(const vec4 x) {
  vec4 y = mix(log(x), x, is_infinite(x));
  y = mix(y, vec4(-INFINITY), equal(x, vec4(0.0)));
  return keep_nan(x, mix(y, vec4(NOT_A_NUMBER), lessThan(x, vec4(0.0))));
}

#endif

// The rarer scalar functions. Vulkan's own are loose (sin within 2^-11, and only up to pi) or undefined
// for arguments that models do use (pow of a negative base, % of a negative integer).

vec4 nan_where(const bvec4 condition, const vec4 x) { return mix(x, vec4(NOT_A_NUMBER), condition); }

vec4 safe_sqrt(const vec4 x) { return nan_where(lessThan(x, vec4(0.0)), mix(sqrt(x), x, is_infinite(x))); }

// sin(x + quarter_turns * pi / 2). Pi / 2 is subtracted in three parts whose products are exact.
vec4 turned_sin(const vec4 x, const int quarter_turns) {
  const vec4 turns = roundEven(x * 0.636619772);
  precise vec4 r = ((x - turns * 1.5703125) - turns * 4.837512969970703125e-4) - turns * 7.54978995489e-8;
  const vec4 s = r * r;
  const vec4 sine = r * (1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0))));
  const vec4 cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s / 40320.0)));
  const ivec4 quadrant = ivec4(turns) + quarter_turns;
  const vec4 y = mix(sine, cosine, bvec4(quadrant & 1));
  return nan_where(is_infinite(x), mix(y, -y, bvec4(quadrant & 2)));
}

vec4 safe_atan(const vec4 x) { return keep_nan(x, atan(clamp(x, -1e18, 1e18))); }
vec4 safe_asin(const vec4 x) { return 2.0 * safe_atan(x / (1.0 + safe_sqrt((1.0 - x) * (1.0 + x)))); }
vec4 safe_acos(const vec4 x) { return 2.0 * safe_atan(safe_sqrt(1.0 - x) / safe_sqrt(1.0 + x)); }

// exp(|x|) / 2, which stays finite a little longer than exp does.
vec4 half_growth(const vec4 x) { return safe_exp(abs(x) - 0.693147181); }
vec4 safe_cosh(const vec4 x) { return half_growth(x) + 0.5 * decay(x); }
vec4 safe_sinh(const vec4 x) {
  const vec4 series = x * (1.0 + x * x * (1.0 / 6.0 + x * x / 120.0));
  return mix(with_sign_of(x, half_growth(x) - 0.5 * decay(x)), series, lessThan(abs(x), vec4(0.1)));
}

vec4 safe_asinh(const vec4 x) {
  const vec4 a = abs(x);
  const vec4 near = log_one_plus(a + a * a / (1.0 + sqrt(a * a + 1.0)));
  return keep_nan(x, with_sign_of(x, mix(near, safe_log(a) + 0.693147181, greaterThan(a, vec4(1e4)))));
}

vec4 safe_acosh(const vec4 x) {
  const vec4 near = log_one_plus((x - 1.0) + sqrt((x - 1.0) * (x + 1.0)));
  const vec4 y = mix(near, safe_log(x) + 0.693147181, greaterThan(x, vec4(1e4)));
  return keep_nan(x, nan_where(lessThan(x, vec4(1.0)), y));
}

vec4 safe_atanh(const vec4 x) {
  const vec4 a = abs(x);
  const vec4 y = mix(0.5 * log_one_plus(2.0 * a / (1.0 - a)), vec4(INFINITY), equal(a, vec4(1.0)));
  return keep_nan(x, nan_where(greaterThan(a, vec4(1.0)), with_sign_of(x, y)));
}

// Small whole exponents multiply, which is exact where the result is, and folds to x * x for a constant 2.
float scalar_pow(const float base, const float exponent) {
  const bool whole = exponent == floor(exponent);
  if (whole && abs(exponent) < 32.0) {
    float power = 1.0;
    float square = base;
    UNROLLED(bit, 5) {
      if ((int(abs(exponent)) >> bit & 1) != 0) power *= square;
      square *= square;
    }
    return exponent < 0.0 ? 1.0 / power : power;
  }
  if (base == 1.0) return 1.0;
  if (base < 0.0 && !whole && !is_infinite(vec4(base)).x) return NOT_A_NUMBER;
  const float magnitude = abs(base) == 1.0 ? 1.0 : safe_exp(exponent * safe_log(vec4(abs(base)))).x;
  const bool odd = whole && 0.5 * exponent != floor(0.5 * exponent);
  return odd ? with_sign_of(vec4(base), vec4(magnitude)).x : magnitude;
}

// Exact: long division on the significands.
float scalar_fmod(const float a, const float b) {
  const uvec2 bits = floatBitsToUint(vec2(a, b)) & 0x7fffffffu;
  if (bits.x >= 0x7f800000u || bits.y > 0x7f800000u || bits.y < 0x00800000u) return NOT_A_NUMBER;
  if (bits.x < bits.y) return a;
  const uvec2 significand = bits & 0x007fffffu | 0x00800000u;
  const ivec2 exponent = ivec2(bits >> 23);
  uint rest = significand.x % significand.y;
  for (int left = exponent.x - exponent.y; left > 0; left -= 8) rest = (rest << min(left, 8)) % significand.y;
  const float magnitude = (float(rest) / 8388608.0) * uintBitsToFloat(bits.y & 0x7f800000u);
  return a < 0.0 ? -magnitude : magnitude;
}

float scalar_mod(const float a, const float b) {
  const float rest = scalar_fmod(a, b);
  return rest != 0.0 && (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}

// Rounds to the nearest float16, ties to even; packHalf2x16 may round either way.
vec4 round_to_half(const vec4 x) {
  const uvec4 bits = floatBitsToUint(abs(x));
  vec4 y = uintBitsToFloat((bits + 0x0fffu + (bits >> 13 & 1u)) & ~0x1fffu);
  y = mix(y, roundEven(abs(x) * 16777216.0) / 16777216.0, lessThan(bits, uvec4(0x38800000u)));
  return keep_nan(x, with_sign_of(x, mix(y, vec4(INFINITY), greaterThan(y, vec4(65504.0)))));
}

uvec4 unsigned_div(const uvec4 a, const uvec4 b) { return a / max(b, 1u) * min(b, 1u); }
uvec4 unsigned_mod(const uvec4 a, const uvec4 b) { return a % max(b, 1u); }
ivec4 signed_div(const ivec4 a, const ivec4 b) {
  return ivec4(unsigned_div(uvec4(abs(a)), uvec4(abs(b)))) * sign(a) * sign(b);
}
ivec4 signed_fmod(const ivec4 a, const ivec4 b) {
  return ivec4(unsigned_mod(uvec4(abs(a)), uvec4(abs(b)))) * sign(a);
}
ivec4 signed_mod(const ivec4 a, const ivec4 b) {
  const ivec4 rest = signed_fmod(a, b);
  return mix(rest, rest + b, lessThan(sign(rest) * sign(b), ivec4(0)));
}

uvec4 unsigned_pow(const uvec4 base, const uvec4 exponent) {
  uvec4 power = uvec4(1u);
  uvec4 square = base;
  for (uvec4 left = exponent; left != uvec4(0u); left >>= 1) {
    power = mix(power, power * square, bvec4(left & 1u));
    square *= square;
  }
  return power;
}

ivec4 signed_pow(const ivec4 base, const ivec4 exponent) {
  const ivec4 power = ivec4(unsigned_pow(uvec4(base), uvec4(abs(exponent))));
  return mix(power, power * ivec4(equal(abs(base), ivec4(1))), lessThan(exponent, ivec4(0)));
}

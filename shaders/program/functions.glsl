// The rarer scalar functions. Vulkan's own are loose (sin within 2^-11, and only up to pi) or undefined
// for arguments that models do use (pow of a negative base, % of a negative integer).

vec4 nan_where(const bvec4 condition, const vec4 x) { return mix(x, vec4(NOT_A_NUMBER), condition); }

vec4 safe_sqrt(const vec4 x) { return nan_where(lessThan(x, vec4(0.0)), mix(sqrt(x), x, is_infinite(x))); }

// The leading 12 bits, so that the product of two such halves is exact.
vec4 high_half(const vec4 x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// Vulkan lets a quotient be 2.5 units out, so that 41 / 41 may floor to 0. This corrects it by its exact
// remainder, except where that is not a normal number.
vec4 rounded_quotient(const vec4 a, const vec4 b) {
  precise vec4 q = a / b;
  precise vec4 q_low = q - high_half(q), b_low = b - high_half(b);
  precise vec4 rest = a - high_half(q) * high_half(b) - high_half(q) * b_low - q_low * high_half(b) - q_low * b_low;
  precise vec4 corrected = q + rest / b;
  return mix(q, corrected, lessThan((floatBitsToUint(corrected) & 0x7fffffffu) - 0x00800000u, uvec4(0x7f000000u)));
}

// The binary fraction of 2 / pi, after a word of zeros.
const uint TWO_OVER_PI[7] = uint[](0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u);

uint bits_of_two_over_pi(const int first) {
  return TWO_OVER_PI[first / 32] << (first & 31) | TWO_OVER_PI[first / 32 + 1] >> 1 >> (31 - (first & 31));
}

// x less its nearest whole number of quarter turns, for any finite x (Payne and Hanek): only 64 bits of
// 2 / pi bear on the last two bits of that number and on what is left.
float less_quarter_turns(const float x, out int turns) {
  turns = 0;
  const uint bits = floatBitsToUint(abs(x));
  if (bits < 0x3f800000u || bits >= 0x7f800000u) return x;
  const uint significand = bits & 0x007fffffu | 0x00800000u;
  const int first = int(bits >> 23) - 120;
  uint high, low;
  umulExtended(significand, bits_of_two_over_pi(first + 32), high, low);
  high += significand * bits_of_two_over_pi(first);
  const uint whole = (high + 0x20000000u) >> 30;
  const float rest = (float(int(high - (whole << 30))) + float(low) / 4294967296.0) * (1.57079632679 / 1073741824.0);
  turns = x < 0.0 ? -int(whole) : int(whole);
  return x < 0.0 ? -rest : rest;
}

// sin(x + quarter_turns * pi / 2).
vec4 turned_sin(const vec4 x, const int quarter_turns) {
  vec4 r;
  ivec4 turns;
  UNROLLED(lane, 4) r[lane] = less_quarter_turns(x[lane], turns[lane]);
  const vec4 s = r * r;
  const vec4 sine = r * (1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s / 362880.0))));
  const vec4 cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s / 40320.0)));
  const ivec4 quadrant = turns + quarter_turns;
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

// Mesa 26 leaves the sign on a constant -infinity in abs(), and in this same mask on a vector.
float unsigned_part(const float x) { return uintBitsToFloat(floatBitsToUint(x) & 0x7fffffffu); }

// Small whole exponents multiply, which is exact where the result is, and folds to x * x for a constant 2.
float scalar_pow(const float base, const float exponent) {
  const bool whole = exponent == floor(exponent);
  if (whole && unsigned_part(exponent) < 32.0) {
    float power = 1.0;
    float square = base;
    UNROLLED(bit, 5) {
      if ((int(unsigned_part(exponent)) >> bit & 1) != 0) power *= square;
      square *= square;
    }
    return exponent < 0.0 ? 1.0 / power : power;
  }
  if (base == 1.0) return 1.0;
  if (base < 0.0 && !whole && !is_infinite(vec4(base)).x) return NOT_A_NUMBER;
  const float magnitude = unsigned_part(base) == 1.0 ? 1.0 : safe_exp(exponent * safe_log(vec4(unsigned_part(base)))).x;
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

// GLSL leaves a conversion undefined where the result does not fit. These saturate, and give 0 for NaN.
ivec4 cut_to_signed(const vec4 x) {
  const ivec4 within = ivec4(mix(clamp(x, -2147483648.0, 2147483520.0), vec4(0.0), is_nan(x)));
  return mix(within, ivec4(0x7fffffff), greaterThanEqual(x, vec4(2147483648.0)));
}

// A negative number wraps, as on the CPU.
uvec4 cut_to_unsigned(const vec4 x) {
  const uvec4 large = mix(uvec4(clamp(x, 0.0, 4294967040.0)), uvec4(0xffffffffu), greaterThanEqual(x, vec4(4294967296.0)));
  return mix(uvec4(cut_to_signed(x)), large, greaterThanEqual(x, vec4(2147483648.0)));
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

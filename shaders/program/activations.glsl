// Float functions that commonly follow a convolution. Each stays finite for any finite argument.

vec4 with_sign_of(const vec4 x, const vec4 magnitude) {
  return uintBitsToFloat(floatBitsToUint(magnitude) ^ (floatBitsToUint(x) & 0x80000000u));
}

// exp(-|x|), which cannot overflow.
vec4 decay(const vec4 x) { return exp(-min(abs(x), 104.0)); }

vec4 safe_sigmoid(const vec4 x) {
  const vec4 e = decay(x);
  return keep_nan(x, mix(vec4(1.0), e, lessThan(x, vec4(0.0))) / (1.0 + e));
}

vec4 safe_tanh(const vec4 x) {
  const vec4 e = decay(2.0 * x);
  const vec4 series = x * (1.0 + x * x * (-1.0 / 3.0 + x * x * (2.0 / 15.0)));
  return keep_nan(x, mix(with_sign_of(x, (1.0 - e) / (1.0 + e)), series, lessThan(abs(x), vec4(0.1))));
}

// log(1 + x) for x >= 0.
vec4 log_one_plus(const vec4 x) {
  const vec4 series = x * (1.0 + x * (-0.5 + x * (1.0 / 3.0 - 0.25 * x)));
  return mix(log(1.0 + x), series, lessThan(x, vec4(0.03)));
}

vec4 softplus(const vec4 x) { return keep_nan(x, max(x, 0.0) + log_one_plus(decay(x))); }

// Abramowitz and Stegun 7.1.26, within 1.5e-7; the series keeps the relative error small near zero.
vec4 erf(const vec4 x) {
  const vec4 t = 1.0 / (1.0 + 0.3275911 * min(abs(x), 10.0));
  const vec4 tail =
      t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
  const vec4 series = 1.128379167 * x * (1.0 + x * x * (-1.0 / 3.0 + 0.1 * x * x));
  return keep_nan(x, mix(with_sign_of(x, 1.0 - tail * decay(x * x)), series, lessThan(abs(x), vec4(0.1))));
}

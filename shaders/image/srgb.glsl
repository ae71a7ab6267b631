// The sRGB transfer curve, on levels from 0 to 1.

vec3 srgb_to_linear(const vec3 level) {
  const vec3 curved = pow((max(level, 0.04) + 0.055) / 1.055, vec3(2.4));
  return mix(curved, level / 12.92, lessThanEqual(level, vec3(0.04045)));
}

vec3 linear_to_srgb(const vec3 light) {
  const vec3 curved = 1.055 * pow(max(light, 0.003), vec3(1.0 / 2.4)) - 0.055;
  return mix(curved, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
}

// The activations of recurrent layers, numbered as op::Recurrent::Activation::Kind.
#include "common/floats.glsl"
#include "program/activations.glsl"

float activate(const int kind, const float alpha, const float beta, const float x) {
  const vec4 quad = vec4(x);
  if (kind == 0) return safe_sigmoid(quad).x;
  if (kind == 1) return safe_tanh(quad).x;
  if (kind == 2) return max_or_nan(quad, vec4(0.0)).x;
  if (kind == 3) return alpha * x + beta;
  if (kind == 4) return x < 0.0 ? alpha * x : x;
  if (kind == 5) return x > alpha ? x : 0.0;
  if (kind == 6) return alpha * safe_tanh(beta * quad).x;
  if (kind == 7) return keep_nan(quad, clamp(alpha * quad + beta, 0.0, 1.0)).x;
  if (kind == 8) return x < 0.0 ? alpha * (decay(quad).x - 1.0) : x;
  if (kind == 9) return x / (1.0 + abs(x));
  return softplus(quad).x;
}

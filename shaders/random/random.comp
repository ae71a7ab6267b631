// Counter-based noise; ops/random/random.h defines it. One invocation owns the four elements that one block
// of Philox gives.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/floats.glsl"
#include "program/activations.glsl"
#include "program/functions.glsl"

layout(constant_id = 2) const bool IS_NORMAL = false;

layout(push_constant) uniform Push {
  int result_start;
  int seed_start;
  int elements;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_LINEAR_SOURCE(1, seed);

uvec4 philox(const uint counter, uvec2 key) {
  uvec4 words = uvec4(counter, 0u, 0u, 0u);
  UNROLLED(i, 10) {
    uvec2 high, low;
    umulExtended(uvec2(0xD2511F53u, 0xCD9E8D57u), words.xz, high, low);
    words = uvec4(high.y ^ words.y ^ key.x, low.y, high.x ^ words.w ^ key.y, low.x);
    key += uvec2(0x9E3779B9u, 0xBB67AE85u);
  }
  return words;
}

// -log(1 - u) is log(1 + u / (1 - u)), which keeps its precision where u is small.
vec4 box_muller(const vec4 u) {
  const vec4 radius = sqrt(2.0 * log_one_plus(u.xxzz / (1.0 - u.xxzz)));
  return radius * turned_sin(6.28318530718 * (u.yyww + vec4(0.25, 0.0, 0.25, 0.0)), 0);
}

void main() {
  const uint block = global_index();
  if (block >= (uint(p.elements) + 3u) / 4u) return;
  const vec4 u = vec4(philox(block, uvec2(seed[p.seed_start], 0u)) >> 8u) * (1.0 / 16777216.0);
  const uvec4 words = floatBitsToUint(IS_NORMAL ? box_muller(u) : u);
  const int first = int(block) * 4;
  STORE_QUAD(result, p.result_start + first, 1, p.elements - first, words);
}

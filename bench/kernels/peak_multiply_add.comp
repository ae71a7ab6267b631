// Nothing but multiply-adds. An invocation owns CHAINS independent vectors: enough to hide the latency of one,
// and few enough to stay in registers. How many that is depends on the device.
#version 450
#include "common/grid.glsl"
#ifdef FP16_ARITHMETIC
#define number4 f16vec4
#else
#define number4 vec4
#endif

layout(constant_id = 2) const int CHAINS = 2;
layout(constant_id = 3) const int STEPS = 16;

layout(binding = 0) writeonly buffer sums_block { vec4 sums[]; };
layout(push_constant) uniform Push {
  int rounds;
  float factor;
  float addend;
};

void main() {
  number4 chains[CHAINS];
  // All different, or a compiler would compute one for all.
  UNROLLED(i, CHAINS) chains[i] = number4(vec4(0, 1, 2, 3) + float(4 * i + local_index()));
  const number4 a = number4(factor), b = number4(addend);
  for (int done = 0; done < rounds; ++done) {
    UNROLLED(k, STEPS) UNROLLED(i, CHAINS) chains[i] = fma(chains[i], a, b);
  }
  vec4 sum = vec4(0);
  UNROLLED(i, CHAINS) sum += vec4(chains[i]);
  sums[global_index()] = sum;
}

// A short elementwise program, given in specialization constants, so that fusing needs no shader compiler.
//
// Registers 0 to 3 hold the arguments. Step i writes register 4 + i, which until then holds the step's
// immediate. A step is its opcode and three register numbers, a byte each; unused steps are dead code.
#include "common/floats.glsl"
#include "program/activations.glsl"
#ifdef ALL_OPERATIONS
#include "program/functions.glsl"
#else
// Whatever rounds a quotient to a whole number is not in an epilogue, so the last bit does not matter here.
#define rounded_quotient(a, b) (a / b)
#endif

layout(constant_id = 2) const int PROGRAM_RESULT = 0;
layout(constant_id = 3) const uint PROGRAM_STEP_0 = 0u;
layout(constant_id = 4) const uint PROGRAM_STEP_1 = 0u;
layout(constant_id = 5) const uint PROGRAM_STEP_2 = 0u;
layout(constant_id = 6) const uint PROGRAM_STEP_3 = 0u;
layout(constant_id = 7) const uint PROGRAM_STEP_4 = 0u;
layout(constant_id = 8) const uint PROGRAM_STEP_5 = 0u;
layout(constant_id = 9) const uint PROGRAM_STEP_6 = 0u;
layout(constant_id = 10) const uint PROGRAM_STEP_7 = 0u;
layout(constant_id = 11) const uint PROGRAM_STEP_8 = 0u;
layout(constant_id = 12) const uint PROGRAM_STEP_9 = 0u;
layout(constant_id = 13) const uint PROGRAM_STEP_10 = 0u;
layout(constant_id = 14) const uint PROGRAM_STEP_11 = 0u;
layout(constant_id = 15) const uint PROGRAM_IMMEDIATE_0 = 0u;
layout(constant_id = 16) const uint PROGRAM_IMMEDIATE_1 = 0u;
layout(constant_id = 17) const uint PROGRAM_IMMEDIATE_2 = 0u;
layout(constant_id = 18) const uint PROGRAM_IMMEDIATE_3 = 0u;
layout(constant_id = 19) const uint PROGRAM_IMMEDIATE_4 = 0u;
layout(constant_id = 20) const uint PROGRAM_IMMEDIATE_5 = 0u;
layout(constant_id = 21) const uint PROGRAM_IMMEDIATE_6 = 0u;
layout(constant_id = 22) const uint PROGRAM_IMMEDIATE_7 = 0u;
layout(constant_id = 23) const uint PROGRAM_IMMEDIATE_8 = 0u;
layout(constant_id = 24) const uint PROGRAM_IMMEDIATE_9 = 0u;
layout(constant_id = 25) const uint PROGRAM_IMMEDIATE_10 = 0u;
layout(constant_id = 26) const uint PROGRAM_IMMEDIATE_11 = 0u;

#define EACH(function, a, b) vec4(function(a.x, b.x), function(a.y, b.y), function(a.z, b.z), function(a.w, b.w))
#define TWO_FLOATS const vec4 a = uintBitsToFloat(x), b = uintBitsToFloat(y)
// Precise, or a driver may rewrite the model's arithmetic across steps, such as (x + c) - c to x.
#define FLOATS(result) TWO_FLOATS; precise vec4 z = result; return floatBitsToUint(z);
#define FLOATS_TO_WORDS(result) TWO_FLOATS; return uvec4(result);
#define INTS(result) const ivec4 a = ivec4(x), b = ivec4(y); return uvec4(result);
#define WORDS(result) const uvec4 a = x, b = y; return uvec4(result);

#define OPERATION(code, name, kinds, result) \
  uvec4 do_##name(const uvec4 x, const uvec4 y, const uvec4 c) { kinds(result) }
#include "program/operations.glsl"
#undef OPERATION

// The runtime replaces each call of this by a call of the one function that its opcode picks, so that no
// driver has to inline the switch (see runtime/gpu/spirv_specializer.h).
uvec4 perform(const uint opcode, const uvec4 a, const uvec4 b, const uvec4 c) {
  switch (opcode) {
#define OPERATION(code, name, kinds, result) case code: return do_##name(a, b, c);
#include "program/operations.glsl"
#undef OPERATION
  }
  return a;
}

#define RUN_STEP(i, step, immediate) \
  r[4 + i] = uvec4(immediate);       \
  r[4 + i] = perform(step & 255u, r[step >> 8 & 255u], r[step >> 16 & 255u], r[step >> 24])

uvec4 run_program(const uvec4 r0, const uvec4 r1, const uvec4 r2, const uvec4 r3) {
  uvec4 r[16];
  r[0] = r0;
  r[1] = r1;
  r[2] = r2;
  r[3] = r3;
  RUN_STEP(0, PROGRAM_STEP_0, PROGRAM_IMMEDIATE_0);
  RUN_STEP(1, PROGRAM_STEP_1, PROGRAM_IMMEDIATE_1);
  RUN_STEP(2, PROGRAM_STEP_2, PROGRAM_IMMEDIATE_2);
  RUN_STEP(3, PROGRAM_STEP_3, PROGRAM_IMMEDIATE_3);
  RUN_STEP(4, PROGRAM_STEP_4, PROGRAM_IMMEDIATE_4);
  RUN_STEP(5, PROGRAM_STEP_5, PROGRAM_IMMEDIATE_5);
  RUN_STEP(6, PROGRAM_STEP_6, PROGRAM_IMMEDIATE_6);
  RUN_STEP(7, PROGRAM_STEP_7, PROGRAM_IMMEDIATE_7);
  RUN_STEP(8, PROGRAM_STEP_8, PROGRAM_IMMEDIATE_8);
  RUN_STEP(9, PROGRAM_STEP_9, PROGRAM_IMMEDIATE_9);
  RUN_STEP(10, PROGRAM_STEP_10, PROGRAM_IMMEDIATE_10);
  RUN_STEP(11, PROGRAM_STEP_11, PROGRAM_IMMEDIATE_11);
  return r[PROGRAM_RESULT];
}

vec4 run_float_program(const vec4 r0, const vec4 r1, const vec4 r2, const vec4 r3) {
  return uintBitsToFloat(
      run_program(floatBitsToUint(r0), floatBitsToUint(r1), floatBitsToUint(r2), floatBitsToUint(r3)));
}

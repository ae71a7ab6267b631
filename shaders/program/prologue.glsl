// A second, shorter program of one argument, for an activation between two fused layers. It follows
// program.glsl.

layout(constant_id = 50) const int PROLOGUE_RESULT = 0;
layout(constant_id = 51) const uint PROLOGUE_STEP_0 = 0u;
layout(constant_id = 52) const uint PROLOGUE_STEP_1 = 0u;
layout(constant_id = 53) const uint PROLOGUE_STEP_2 = 0u;
layout(constant_id = 54) const uint PROLOGUE_STEP_3 = 0u;
layout(constant_id = 55) const uint PROLOGUE_STEP_4 = 0u;
layout(constant_id = 56) const uint PROLOGUE_STEP_5 = 0u;
layout(constant_id = 57) const uint PROLOGUE_IMMEDIATE_0 = 0u;
layout(constant_id = 58) const uint PROLOGUE_IMMEDIATE_1 = 0u;
layout(constant_id = 59) const uint PROLOGUE_IMMEDIATE_2 = 0u;
layout(constant_id = 60) const uint PROLOGUE_IMMEDIATE_3 = 0u;
layout(constant_id = 61) const uint PROLOGUE_IMMEDIATE_4 = 0u;
layout(constant_id = 62) const uint PROLOGUE_IMMEDIATE_5 = 0u;

vec4 run_prologue(const vec4 value) {
  uvec4 r[10];
  r[0] = floatBitsToUint(value);
  RUN_STEP(0, PROLOGUE_STEP_0, PROLOGUE_IMMEDIATE_0);
  RUN_STEP(1, PROLOGUE_STEP_1, PROLOGUE_IMMEDIATE_1);
  RUN_STEP(2, PROLOGUE_STEP_2, PROLOGUE_IMMEDIATE_2);
  RUN_STEP(3, PROLOGUE_STEP_3, PROLOGUE_IMMEDIATE_3);
  RUN_STEP(4, PROLOGUE_STEP_4, PROLOGUE_IMMEDIATE_4);
  RUN_STEP(5, PROLOGUE_STEP_5, PROLOGUE_IMMEDIATE_5);
  return uintBitsToFloat(r[PROLOGUE_RESULT]);
}

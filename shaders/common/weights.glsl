// Constants that the host laid out for one kernel, as vectors of four floats or four halves.

#ifndef WEIGHTS_BINDING
#define WEIGHTS_BINDING 3
#endif

layout(constant_id = 49) const int UNIFORM_VECTORS = 1024;
layout(binding = WEIGHTS_BINDING) uniform weights_as_uniform_block { uvec4 weights_as_uniform[UNIFORM_VECTORS]; };
layout(binding = WEIGHTS_BINDING) uniform utextureBuffer weights_as_texels;
layout(binding = WEIGHTS_BINDING) readonly buffer weights_as_words_block { uvec4 weights_as_words[]; };

// Sixteen bytes, which are one vector of floats or two of halves.
uvec4 weight_words(const int index) {
  uvec4 words;
  if (LIES_IN(WEIGHTS_BINDING, UNIFORM)) {
    words = weights_as_uniform[index];
  } else if (LIES_IN(WEIGHTS_BINDING, TEXEL_BUFFER)) {
    words = texelFetch(weights_as_texels, index);
  } else {
    words = weights_as_words[index];
  }
  return words;
}

vec4 weight(const int index) { return uintBitsToFloat(weight_words(index)); }

// Constants that the host laid out for one kernel, as vectors of four floats. Only kernels that
// define WEIGHTS_IN_ANY_STORAGE are built for more than a storage buffer.

#ifndef WEIGHTS_BINDING
#define WEIGHTS_BINDING 3
#endif

#if defined(WEIGHTS_UNIFORM)
layout(constant_id = 1) const int UNIFORM_VECTORS = 1024;
layout(binding = WEIGHTS_BINDING) uniform weights_block { vec4 weights[UNIFORM_VECTORS]; };
vec4 weight(const int index) { return weights[index]; }
#elif defined(WEIGHTS_TEXEL_BUFFER)
layout(binding = WEIGHTS_BINDING) uniform textureBuffer weights;
vec4 weight(const int index) { return texelFetch(weights, index); }
#else
layout(binding = WEIGHTS_BINDING) readonly buffer weights_block { vec4 weights[]; };
vec4 weight(const int index) { return weights[index]; }
#endif

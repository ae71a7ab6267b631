// Any other tensor: one 32-bit word per element, reached through an offset and strides.

#define DECLARE_LINEAR_SOURCE(index, name) layout(binding = index) readonly buffer name##_block { uint name[]; }
#define DECLARE_LINEAR_RESULT(index, name) layout(binding = index) writeonly buffer name##_block { uint name[]; }

// A quad is four elements along one axis, of which the first `count` exist. The rest repeat the last one.
#define LOAD_QUAD(name, start, stride, count)                                        \
  uvec4(name[start], name[(start) + min(1, (count) - 1) * (stride)],                 \
        name[(start) + min(2, (count) - 1) * (stride)], name[(start) + min(3, (count) - 1) * (stride)])
#define STORE_QUAD(name, start, stride, count, value) \
  UNROLLED(quad_lane, 4) if (quad_lane < (count)) name[(start) + quad_lane * (stride)] = (value)[quad_lane]

// What a word holds.
const int FLOAT = 0;
const int SIGNED = 1;
const int UNSIGNED = 2;

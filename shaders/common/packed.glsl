// Image-like tensors, stored as planes of four channels: [image][slice][y][x] of vec4. This is the only
// file that knows whether they lie in storage buffers, texel buffers or image arrays, as floats or halves.
//
// Lanes past the last channel hold anything, NaN included. A kernel that mixes channels must mask them.

struct Planes {
  int width;
  int height;
  int first;      // A channel range of a larger tensor starts at a later plane...
  int per_image;  // ...and has that tensor's distance between images.
};

int plane_of(const Planes planes, const int image, const int slice) {
  return planes.first + image * planes.per_image + slice;
}

// Grouped so that the part which changes with the plane is the same for a whole workgroup.
#define TEXEL(planes, at, plane) ((plane) * (planes.width * planes.height) + ((at).y * planes.width + (at).x))

#define DECLARE_PACKED_SOURCE(index, name)                                                       \
  layout(binding = index) uniform texture2DArray name##_as_image;                                \
  layout(binding = index) uniform textureBuffer name##_as_texels;                                \
  layout(binding = index) readonly buffer name##_as_halves_block { uvec2 name##_as_halves[]; };  \
  layout(binding = index) readonly buffer name##_as_floats_block { vec4 name##_as_floats[]; };   \
  vec4 load_##name(const Planes planes, const ivec2 at, const int plane) {                       \
    vec4 value;                                                                                  \
    if (LIES_IN(index, IMAGE)) {                                                                 \
      value = texelFetch(name##_as_image, ivec3(at, plane), 0);                                  \
    } else if (LIES_IN(index, TEXEL_BUFFER)) {                                                   \
      value = texelFetch(name##_as_texels, TEXEL(planes, at, plane));                            \
    } else if (HOLDS_HALVES(index)) {                                                            \
      value = from_halves(name##_as_halves[TEXEL(planes, at, plane)]);                           \
    } else {                                                                                     \
      value = name##_as_floats[TEXEL(planes, at, plane)];                                        \
    }                                                                                            \
    return value;                                                                                \
  }                                                                                              \
  const int name##_binding = index

#define DECLARE_PACKED_RESULT(index, name)                                                       \
  layout(binding = index, rgba16f) writeonly uniform image2DArray name##_as_half_image;          \
  layout(binding = index, rgba32f) writeonly uniform image2DArray name##_as_image;               \
  layout(binding = index) writeonly buffer name##_as_halves_block { uvec2 name##_as_halves[]; }; \
  layout(binding = index) writeonly buffer name##_as_floats_block { vec4 name##_as_floats[]; };  \
  void store_##name(const Planes planes, const ivec2 at, const int plane, const vec4 value) {    \
    if (LIES_IN(index, IMAGE)) {                                                                 \
      if (HOLDS_HALVES(index)) {                                                                 \
        imageStore(name##_as_half_image, ivec3(at, plane), nearest_halves(value));               \
      } else {                                                                                   \
        imageStore(name##_as_image, ivec3(at, plane), value);                                    \
      }                                                                                          \
    } else if (HOLDS_HALVES(index)) {                                                            \
      name##_as_halves[TEXEL(planes, at, plane)] = to_halves(nearest_halves(value));             \
    } else {                                                                                     \
      name##_as_floats[TEXEL(planes, at, plane)] = value;                                        \
    }                                                                                            \
  }                                                                                              \
  const int name##_binding = index

#define LOAD(name, planes, at, plane) load_##name(planes, at, plane)
// The same texel, in a buffer as one number, which saves a loop over the following planes two registers.
#define FLATTEN(name, planes, at, plane) \
  (LIES_IN(name##_binding, IMAGE) ? ivec3(at, plane) : ivec3(TEXEL(planes, at, plane), 0, 0))
#define STORE(name, planes, at, plane, value) store_##name(planes, at, plane, value)

ivec2 size_of(const Planes planes) { return ivec2(planes.width, planes.height); }

bool contains(const Planes planes, const ivec2 at) {
  return all(lessThan(uvec2(at), uvec2(size_of(planes))));
}

ivec2 nearest_inside(const Planes planes, const ivec2 at) { return clamp(at, ivec2(0), size_of(planes) - 1); }

// Zero outside the plane. It always loads, since a branch costs more.
#define LOAD_PADDED(name, planes, at, plane) \
  mix(vec4(0.0), LOAD(name, planes, nearest_inside(planes, at), plane), bvec4(contains(planes, at)))

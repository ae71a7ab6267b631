// Image-like tensors, stored as planes of four channels: [image][slice][y][x] of vec4. This is the only
// file that knows whether they lie in storage buffers, texel buffers or image arrays.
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

#if defined(PLANES_IMAGE)
#define DECLARE_PACKED_SOURCE(index, name) layout(binding = index) uniform texture2DArray name
#define DECLARE_PACKED_RESULT(index, name) layout(binding = index, rgba32f) writeonly uniform image2DArray name
#define LOAD(name, planes, at, plane) texelFetch(name, ivec3(at, plane), 0)
#define STORE(name, planes, at, plane, value) imageStore(name, ivec3(at, plane), value)
#else
// Grouped so that the part which changes with the plane is the same for a whole workgroup.
#define TEXEL(planes, at, plane) ((plane) * (planes.width * planes.height) + ((at).y * planes.width + (at).x))
#if defined(PLANES_TEXEL_BUFFER)
#define DECLARE_PACKED_SOURCE(index, name) layout(binding = index) uniform textureBuffer name
#define LOAD(name, planes, at, plane) texelFetch(name, TEXEL(planes, at, plane))
#else
#define DECLARE_PACKED_SOURCE(index, name) layout(binding = index) readonly buffer name##_block { vec4 name[]; }
#define LOAD(name, planes, at, plane) name[TEXEL(planes, at, plane)]
#endif
#define DECLARE_PACKED_RESULT(index, name) layout(binding = index) writeonly buffer name##_block { vec4 name[]; }
#define STORE(name, planes, at, plane, value) name[TEXEL(planes, at, plane)] = value
#endif

ivec2 size_of(const Planes planes) { return ivec2(planes.width, planes.height); }

bool contains(const Planes planes, const ivec2 at) {
  return all(lessThan(uvec2(at), uvec2(size_of(planes))));
}

ivec2 nearest_inside(const Planes planes, const ivec2 at) { return clamp(at, ivec2(0), size_of(planes) - 1); }

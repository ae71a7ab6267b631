// Reads 8-bit pixels as they came from the caller; see runtime/image/image_port.h. The format is data, but the
// same for every invocation, so its branches are cheap. Takes bindings 2 to 4.
#include "image/bytes.glsl"

// A large photo is more than one binding may hold, so its words from `split` on lie in a second.
struct PixelWords {
  int width;
  int height;
  int start;
  int split;
  int more_start;
};

layout(constant_id = 36) const bool PIXELS_ARE_SPLIT = false;

DECLARE_LINEAR_SOURCE(2, pixels);
DECLARE_LINEAR_SOURCE(3, more_pixels);
layout(binding = 4) uniform header_block {
  ivec4 offsets;
  ivec4 row_strides;
  ivec4 pixel_strides;
  vec4 chroma_gains;
  float luma_black;
  float luma_gain;
  int kind;
} header;

const int RGBA_WORDS = 0;
const int BGRA_WORDS = 1;
const int YUV_BYTES = 3;

// Held within the image's room, whatever the header says.
uint pixel_word(const PixelWords image, const int byte) {
  const int index = int(min(uint(byte) >> 2, uint(image.width * image.height - 1)));
  if (PIXELS_ARE_SPLIT && index >= image.split) return more_pixels[image.more_start + index - image.split];
  return pixels[image.start + index];
}

float pixel_byte(const PixelWords image, const int byte) {
  return float(pixel_word(image, byte) >> (8 * (byte & 3)) & 255u);
}

// RGBA, 0 to 255.
vec4 load_pixel(const PixelWords image, const ivec2 at) {
  if (header.kind <= BGRA_WORDS) {
    const uint word = pixel_word(image, at.y * header.row_strides.x + 4 * at.x);
    const vec4 bytes = vec4(bytes_of(word));
    return header.kind == BGRA_WORDS ? bytes.bgra : bytes;
  }
  const bool is_yuv = header.kind == YUV_BYTES;
  const ivec3 shifts = is_yuv ? ivec3(0, 1, 1) : ivec3(0);
  const ivec3 places = header.offsets.xyz + (ivec3(at.y) >> shifts) * header.row_strides.xyz +
                       (ivec3(at.x) >> shifts) * header.pixel_strides.xyz;
  const vec3 bytes = vec3(pixel_byte(image, places.x), pixel_byte(image, places.y), pixel_byte(image, places.z));
  if (!is_yuv) return vec4(bytes, 255.0);
  const vec4 chroma = header.chroma_gains * (bytes.zyzy - 128.0);
  const float luma = max(bytes.x - header.luma_black, 0.0) * header.luma_gain;
  return vec4(clamp(floor(luma + vec3(chroma.x, chroma.y + chroma.z, chroma.w) + 0.5), 0.0, 255.0), 255.0);
}

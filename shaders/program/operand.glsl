// A packed tensor that a program reads, which may be broadcast along any axis.

// Bits of an operand's broadcast constant. Images broadcast by a `per_image` of 0.
const int SAME_ACROSS_X = 1;
const int SAME_ACROSS_Y = 2;
const int SAME_ACROSS_CHANNELS = 4;

ivec2 operand_position(const int broadcast, const ivec2 at) {
  return ivec2((broadcast & SAME_ACROSS_X) != 0 ? 0 : at.x, (broadcast & SAME_ACROSS_Y) != 0 ? 0 : at.y);
}
int operand_slice(const int broadcast, const int slice) {
  return (broadcast & SAME_ACROSS_CHANNELS) != 0 ? 0 : slice;
}
vec4 operand_lanes(const int broadcast, const vec4 value) {
  return (broadcast & SAME_ACROSS_CHANNELS) != 0 ? value.xxxx : value;
}

#define LOAD_OPERAND(name, planes, broadcast, image, slice, at)                \
  operand_lanes(broadcast, LOAD(name, planes, operand_position(broadcast, at), \
                                plane_of(planes, image, operand_slice(broadcast, slice))))

// One instance captions one row of a result: on its box, or in a list. Its 15 quads are the four sides of the
// box, a plate, and ten pieces of text from the atlas. Those that it has no use for have no area.
#version 450

#include "quad.glsl"

struct Strip {
  float x;
  float y;
  float width;
  uint colour;
};

layout(binding = 1) readonly buffer atlas { Strip strips[]; };
layout(binding = 2) readonly buffer label_block { uint labels[]; };
layout(binding = 3) readonly buffer score_block { float scores[]; };
layout(binding = 4) readonly buffer box_block { vec4 boxes[]; };
layout(push_constant) uniform constants {
  vec4 shown;  // Where the frame is on the screen.
  vec2 frame;
  vec2 screen;
  float line_height;
  bool has_boxes;
  bool draws_sides;  // They are a draw of their own, so that no box crosses a caption.
};

// As in atlas.h.
const uint SOLID = 0, WORD_CLASS = 1, NOTHING = 2, SPACE = 32, POINT = 46, ZERO = 48, FIRST_CLASS = 128;
const uint COLOURED_CLASSES = 255;
const int SIDES = 4, PIECES = 10, FIRST_OF_SCORE = 6;
const uint POWERS[5] = {10000, 1000, 100, 10, 1};

// The name, or "class" and its number; and then the score as 0.00, unless it is negative.
uint strip_of(const int piece, const uint label, const float score) {
  const bool is_named = label < strips.length() - FIRST_CLASS && strips[FIRST_CLASS + label].width > 0.0;
  if (piece == 0) return is_named ? FIRST_CLASS + label : WORD_CLASS;
  if (piece < FIRST_OF_SCORE) {
    const uint power = POWERS[piece - 1];
    return is_named || (label < power && power > 1) ? NOTHING : ZERO + label / power % 10;
  }
  if (!(score >= 0.0)) return NOTHING;
  const uint hundredths = uint(min(score, 9.99) * 100.0 + 0.5);
  const uint characters[4] = {ZERO + hundredths / 100, POINT, ZERO + hundredths / 10 % 10, ZERO + hundredths % 10};
  return characters[piece - FIRST_OF_SCORE];
}

vec4 side_of(const vec4 box, const int side) {
  const float thickness = floor(line_height / 7.0);
  const vec2 size = side < 2 ? vec2(box.z - box.x, thickness) : vec2(thickness, box.w - box.y);
  return vec4(side % 2 == 0 ? box.xy : box.zw - size, size);
}

void main() {
  const int row = gl_InstanceIndex, quad = gl_VertexIndex / 6, piece = quad - SIDES - 1;
  const uint label = labels[row];
  const float score = scores[row], gap = strips[SPACE].width;
  float width = gap, pen = 0.0;
  for (int i = 0; i < PIECES; ++i) {
    if (i == FIRST_OF_SCORE) width += gap;
    if (i == piece) pen = width;
    width += strips[strip_of(i, label, score)].width;
  }
  width += gap;

  vec4 box = vec4(0.0), colour = vec4(0.0, 0.0, 0.0, 0.75);
  vec2 corner = vec2(0.0, row * line_height);
  if (has_boxes) {
    box = round(shown.xyxy + boxes[row] * (shown.zw / frame).xyxy);
    colour = unpackUnorm4x8(strips[FIRST_CLASS + label % COLOURED_CLASSES].colour);
    corner = vec2(max(min(box.x, screen.x - width), 0.0), box.y >= line_height ? box.y - line_height : box.y);
  }

  const vec4 solid = vec4(strips[SOLID].x + 1.5, strips[SOLID].y + 1.5, 0.0, 0.0);
  if (draws_sides != (quad < SIDES)) {
    emit_quad(vec4(0.0), solid, colour, screen);
  } else if (quad < SIDES) {
    emit_quad(side_of(box, quad), solid, colour, screen);
  } else if (quad == SIDES) {
    emit_quad(vec4(corner, width, line_height), solid, colour, screen);
  } else {
    const Strip strip = strips[strip_of(piece, label, score)];
    const vec2 size = vec2(strip.width, line_height);
    emit_quad(vec4(corner.x + pen, corner.y, size), vec4(strip.x, strip.y, size), vec4(1.0), screen);
  }
}

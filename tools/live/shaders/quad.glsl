// Rectangles are (x, y, width, height) in pixels, and each is drawn as six vertices.

layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec2 place;
layout(location = 1) flat out vec4 tint;

const vec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

void emit_quad(const vec4 to, const vec4 from, const vec4 colour, const vec2 screen) {
  const vec2 corner = CORNERS[gl_VertexIndex % 6];
  gl_Position = vec4((to.xy + corner * to.zw) / screen * 2.0 - 1.0, 0.0, 1.0);
  place = (from.xy + corner * from.zw) / vec2(textureSize(image, 0));
  tint = colour;
}

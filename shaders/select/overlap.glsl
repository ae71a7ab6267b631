// Boxes are their lowest corner and then their highest.

float area(const vec2 sides) { return sides.x > 0.0 && sides.y > 0.0 ? sides.x * sides.y : 0.0; }

bool overlap(const vec4 a, const vec4 b, const float threshold) {
  precise float both = area(min(a.zw, b.zw) - max(a.xy, b.xy));
  precise float either = area(a.zw - a.xy) + area(b.zw - b.xy) - both;
  return both > 0.0 && both / either > threshold;
}

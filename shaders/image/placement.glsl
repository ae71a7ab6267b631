// Works out from a box, a rotation and a flip where a tensor's pixels lie in the image, as
// ops/sample_image/placement.cpp does. Every invocation does it for itself, which costs less than a dispatch.
// The includer defines ROTATION_BINDING; the flip takes the next one, and the boxes binding 1.

layout(constant_id = 37) const int FIT = 0;
layout(constant_id = 38) const bool CENTRES_LETTERBOX = true;
layout(constant_id = 39) const bool BOXES_ARE_RELATIVE = false;
layout(constant_id = 40) const bool ROTATION_IS_FLOAT = true;

const int LETTERBOX = 1;
const int CENTRE_CROP = 2;

DECLARE_LINEAR_SOURCE(1, boxes);
layout(binding = ROTATION_BINDING) uniform rotation_block { uint rotation; };
layout(binding = ROTATION_BINDING + 1) uniform flip_block { uint flip; };

struct Crops {
  int start;
  int count;
  int width;  // Of the tensor.
  int height;
};

// A point t of the tensor is origin + step * (swaps_axes ? t.yx : t) in the image.
struct Placement {
  bool is_valid;
  bool swaps_axes;
  vec2 origin;
  vec2 step;
  vec4 box;
  vec4 content;  // The box of the tensor that it fills.
};

// By the bits, so that NaN is never small.
bool are_small(const vec4 x) { return all(lessThanEqual(floatBitsToUint(x) & 0x7fffffffu, floatBitsToUint(vec4(1e7)))); }

// Halves go up, however exactly the device divides.
float rounded_quotient(const float a, const float b) {
  precise float near = floor(a / b + 0.5);
  precise float above = (near + 0.5) * b, below = (near - 0.5) * b;
  return near + float(above <= a) - float(below > a);
}

int quarter_turns() {
  const float degrees = ROTATION_IS_FLOAT ? uintBitsToFloat(rotation) : float(int(rotation));
  return are_small(vec4(degrees)) ? int(rounded_quotient(degrees, 90.0)) & 3 : 0;
}

vec4 fit_content(const vec2 upright, const vec2 tensor) {
  const vec2 crossed = upright * tensor.yx;
  const bool is_wide = crossed.x >= crossed.y;
  vec2 size = tensor, offset = vec2(0.0);
  if (FIT == LETTERBOX) {
    size = is_wide ? vec2(tensor.x, rounded_quotient(crossed.y, upright.x))
                   : vec2(rounded_quotient(crossed.x, upright.y), tensor.y);
    size = max(size, 1.0);
    if (CENTRES_LETTERBOX) offset = floor((tensor - size) * 0.5);
  } else if (FIT == CENTRE_CROP) {
    size = is_wide ? vec2(crossed.x / upright.y, tensor.y) : vec2(tensor.x, crossed.y / upright.x);
    offset = (tensor - size) * 0.5;
  }
  return vec4(offset, offset + size);
}

Placement find_placement(const Crops crops, const int crop, const vec2 image_size) {
  Placement place;
  precise vec4 box = uintBitsToFloat(LOAD_QUAD(boxes, crops.start + 4 * crop, 1, 4));
  if (BOXES_ARE_RELATIVE) box *= image_size.xyxy;
  place.is_valid = are_small(box) && all(greaterThanEqual(box.zw - box.xy, vec2(1.0 / 1024.0)));
  place.box = place.is_valid ? box : vec4(0.0, 0.0, 1.0, 1.0);

  const int turns = quarter_turns();
  const bool flips = (flip & 0x7fffffffu) != 0u;
  place.swaps_axes = (turns & 1) == 1;
  const vec2 extent = place.box.zw - place.box.xy;
  place.content = fit_content(place.swaps_axes ? extent.yx : extent, vec2(crops.width, crops.height));

  const bvec2 reversed = bvec2((turns >= 2) != (flips && !place.swaps_axes),
                               (turns == 1 || turns == 2) != (flips && place.swaps_axes));
  const vec4 content = place.swaps_axes ? place.content.yxwz : place.content;
  place.step = mix(extent, -extent, reversed) / (content.zw - content.xy);
  place.origin = mix(place.box.xy, place.box.zw, reversed) - place.step * content.xy;
  return place;
}

vec2 in_image(const Placement place, const vec2 point) {
  return place.origin + place.step * (place.swaps_axes ? point.yx : point);
}

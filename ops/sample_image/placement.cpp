#include "sample_image/placement.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

bool is_small(double value) { return std::abs(value) <= 1e7; }

/// What decides between whole pixels is computed in float32, as on the GPU.
double single(double value) { return static_cast<float>(value); }

double rounded_quotient(double a, double b) {
  const double near = std::floor(a / b + 0.5);
  return near + (single((near + 0.5) * b) <= a ? 1 : 0) - (single((near - 0.5) * b) > a ? 1 : 0);
}

Box fit_content(const Framing& framing, const Point& upright) {
  const Point tensor = {static_cast<double>(framing.width.value()),
                        static_cast<double>(framing.height.value())};
  const Point crossed = {single(upright[0] * tensor[1]), single(upright[1] * tensor[0])};
  const size_t long_axis = crossed[0] >= crossed[1] ? 0 : 1;
  const size_t short_axis = 1 - long_axis;
  Point size = tensor;
  Point offset = {};
  if (framing.fit == Framing::Fit::letterbox) {
    size[short_axis] = std::max(rounded_quotient(crossed[short_axis], upright[long_axis]), 1.0);
    if (framing.centres_letterbox)
      offset[short_axis] = std::floor((tensor[short_axis] - size[short_axis]) / 2);
  } else if (framing.fit == Framing::Fit::centre_crop) {
    size[long_axis] = crossed[long_axis] / upright[short_axis];
    offset[long_axis] = (tensor[long_axis] - size[long_axis]) / 2;
  }
  return {offset[0], offset[1], offset[0] + size[0], offset[1] + size[1]};
}

Placement place_box(const Framing& framing, const Box& box, int64_t turns, bool flips) {
  const Point extent = {single(box[2] - box[0]), single(box[3] - box[1])};
  if (!std::ranges::all_of(box, is_small) || std::min(extent[0], extent[1]) < 1.0 / 1024) return {};
  const bool swaps = turns % 2 == 1;
  Placement place = {.swaps_axes = swaps,
                     .box = box,
                     .content = fit_content(framing, swaps ? Point{extent[1], extent[0]} : extent)};
  const std::array reversed = {(turns >= 2) != (flips && !swaps),
                               (turns == 1 || turns == 2) != (flips && swaps)};
  for (size_t axis = 0; axis < 2; ++axis) {
    const size_t along = swaps ? 1 - axis : axis;
    const double length = place.content[along + 2] - place.content[along];
    place.step[axis] = (reversed[axis] ? -extent[axis] : extent[axis]) / length;
    place.origin[axis] = box[reversed[axis] ? axis + 2 : axis] - place.step[axis] * place.content[along];
  }
  return place;
}

}  // namespace

Point Placement::in_image(const Point& point) const {
  return {origin[0] + step[0] * point[swaps_axes ? 1 : 0], origin[1] + step[1] * point[swaps_axes ? 0 : 1]};
}

Status Framing::check(TypeSpan inputs) const {
  VKC_TRY(check_range("the tensor's width and height", {width, height}, 1));
  const Dims& boxes = inputs[0].dims;
  if (inputs[0].dtype != f32 || boxes.size() != 2 || differ(boxes[1], 4)) {
    return invalid("expected a crop of float32 (x1, y1, x2, y2), 4 or Nx4, found {}", to_string(inputs[0]));
  }
  VKC_TRY(check_shape("rotation", inputs[1], {}));
  if (inputs[1].dtype != f32 && !is_signed_integer(inputs[1].dtype)) {
    return invalid("expected a rotation of float32 or int32 degrees, found {}", name_of(inputs[1].dtype));
  }
  return check_shape("flip", inputs[2], {});
}

std::vector<Placement> Framing::place(TensorSpan inputs, const Point& image_size) const {
  const Floats edges = to_doubles(inputs[0]);
  const double degrees = to_doubles(inputs[1])[0];
  const int64_t turns = is_small(degrees) ? static_cast<int64_t>(rounded_quotient(degrees, 90)) & 3 : 0;
  const bool flips = to_doubles(inputs[2])[0] != 0;
  std::vector<Placement> places;
  for (size_t first = 0; first < edges.size(); first += 4) {
    Box box = {};
    for (size_t i = 0; i < 4; ++i)
      box[i] = single(edges[first + i] * (boxes_are_relative ? image_size[i % 2] : 1));
    places.push_back(place_box(*this, box, turns, flips));
  }
  return places;
}

Result<Types> PlaceImage::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 3));
  VKC_TRY(framing.check(inputs));
  VKC_TRY(check_range("the image's width and height", {image_width, image_height}, 1));
  const Dim& count = inputs[0].dims[0];
  return Types{{f32, {count, 2, 3}}, {f32, {count, 4}}};
}

Result<Tensors> PlaceImage::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Point size = {static_cast<double>(image_width.value()), static_cast<double>(image_height.value())};
  const Point corner = {static_cast<double>(framing.width.value()),
                        static_cast<double>(framing.height.value())};
  Floats matrices;
  Floats regions;
  for (const Placement& place : framing.place(inputs, size)) {
    const Point far = place.in_image(corner);
    Box region = {};
    for (size_t axis = 0; axis < 2; ++axis) {
      std::array<double, 3> row = {0, 0, place.origin[axis]};
      row[place.swaps_axes ? 1 - axis : axis] = place.step[axis];
      matrices.insert(matrices.end(), row.begin(), row.end());
      const auto [low, high] = std::minmax(place.origin[axis], far[axis]);
      region[axis] = std::clamp(std::max(low, place.box[axis]), 0.0, size[axis]);
      region[axis + 2] = std::clamp(std::min(high, place.box[axis + 2]), 0.0, size[axis]);
    }
    regions.insert(regions.end(), region.begin(), region.end());
  }
  Tensors results(2);
  VKC_ASSIGN(results[0], make_tensor(f32, to_shape(outputs[0].dims), matrices));
  VKC_ASSIGN(results[1], make_tensor(f32, to_shape(outputs[1].dims), regions));
  return results;
}

Status check_rgba(const TensorType& type) {
  if (type.dtype != u8 || type.dims.size() != 3 || differ(type.dims[2], 4)) {
    return invalid("expected an image, which is uint8 HxWx4, found {}; declare it with Builder::image_input",
                   to_string(type));
  }
  return check_range("the image's height and width", {type.dims[0], type.dims[1]}, 1);
}

}  // namespace vkc::op

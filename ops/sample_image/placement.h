// Where in an image the pixels of a tensor lie, given a box, a rotation and a flip.
#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// (x, y), and (x1, y1, x2, y2).
using Point = std::array<double, 2>;
using Box = std::array<double, 4>;

/// A point t of the tensor is origin + step * t in the image, after swapping t's axes if need be.
/// It is all 0 for a box that is empty or not finite.
struct Placement {
  bool swaps_axes = false;
  Point origin = {}, step = {};
  Box box = {};
  Box content = {};  ///< The box of the tensor that it fills.

  Point in_image(const Point& point) const;
};

/// The attributes of a primitive whose first inputs are float32 boxes [N, 4], a rotation in degrees clockwise
/// (float32 or a signed integer), and a flip, which mirrors the rotated box unless it is 0.
struct Framing {
  enum class Fit { stretch, letterbox, centre_crop };
  static constexpr std::array<std::string_view, 3> fit_names = {"stretch", "letterbox", "centre_crop"};

  Dim width, height;  ///< Of the tensor.
  Fit fit = Fit::stretch;
  bool centres_letterbox = true;
  bool boxes_are_relative = false;

  void list(Fields& field) {
    field("width", width);
    field("height", height);
    field("fit", fit, fit_names);
    field("centres_letterbox", centres_letterbox);
    field("boxes_are_relative", boxes_are_relative);
  }
  Status check(TypeSpan inputs) const;
  std::vector<Placement> place(TensorSpan inputs, const Point& image_size) const;
};

/// Gives each box's matrix [N, 2, 3] from the tensor to the image, and the region [N, 4] that it shows.
struct PlaceImage {
  Framing framing;
  Dim image_width, image_height;

  static constexpr std::string_view name = "PlaceImage";
  void fields(Fields& field) {
    framing.list(field);
    field("image_width", image_width);
    field("image_height", image_height);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

/// That `type` is uint8 [H, W, 4], with at least one pixel.
Status check_rgba(const TensorType& type);

}  // namespace vkc::op

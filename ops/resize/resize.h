#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Resamples along any axes, with the meaning of ONNX's Resize. Only nearest takes types other than floats.
struct Resize {
  enum class Mode { nearest, linear, cubic };
  static constexpr std::array<std::string_view, 3> mode_names = {"nearest", "linear", "cubic"};
  enum class Coordinates {
    half_pixel,
    half_pixel_symmetric,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    tf_half_pixel_for_nn,
    tf_crop_and_resize
  };
  static constexpr std::array<std::string_view, 7> coordinates_names = {
      "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
      "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"};
  enum class Rounding { round_prefer_floor, round_prefer_ceil, floor, ceil };
  static constexpr std::array<std::string_view, 4> rounding_names = {"round_prefer_floor",
                                                                     "round_prefer_ceil", "floor", "ceil"};

  Dims sizes;     ///< Of the output, for every axis.
  Floats scales;  ///< For every axis, to map coordinates by; empty means output size / input size.
  Mode mode = Mode::linear;
  Coordinates coordinates = Coordinates::half_pixel;
  Rounding rounding = Rounding::round_prefer_floor;
  double cubic_a = -0.75;
  bool exclude_outside = false;
  bool antialias = false;
  Floats roi;  ///< For tf_crop_and_resize: every axis's start, then every axis's end.
  double extrapolation = 0;

  static constexpr std::string_view name = "Resize";
  void fields(Fields& field) {
    field("sizes", sizes);
    field("scales", scales);
    field("mode", mode, mode_names);
    field("coordinates", coordinates, coordinates_names);
    field("rounding", rounding, rounding_names);
    field("cubic_a", cubic_a);
    field("exclude_outside", exclude_outside);
    field("antialias", antialias);
    field("roi", roi);
    field("extrapolation", extrapolation);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.takes_epilogue = true};
};

}  // namespace vkc::op

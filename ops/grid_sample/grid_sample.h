#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: float data [N, C, one to three spatial axes], and a grid [N, as many axes, coordinates] whose
/// coordinates run from the last spatial axis to the first. Gives the data interpolated at each point of
/// the grid. A coordinate that is NaN counts as far before the start.
struct GridSample {
  enum class Mode { nearest, linear, cubic };
  static constexpr std::array<std::string_view, 3> mode_names = {"nearest", "linear", "cubic"};
  /// What lies outside the data.
  enum class Padding { zeros, border, reflection };
  static constexpr std::array<std::string_view, 3> padding_names = {"zeros", "border", "reflection"};
  /// -1 and 1 are the outer edges of the first and last pixel, or their centres; or coordinates count
  /// pixels from the centre of the first.
  enum class Units { edges, centres, pixels };
  static constexpr std::array<std::string_view, 3> unit_names = {"edges", "centres", "pixels"};

  Mode mode = Mode::linear;
  Padding padding = Padding::zeros;
  Units units = Units::edges;

  /// Along one axis.
  int32_t taps() const { return mode == Mode::nearest ? 1 : mode == Mode::linear ? 2 : 4; }

  static constexpr std::string_view name = "GridSample";
  void fields(Fields& field) {
    field("mode", mode, mode_names);
    field("padding", padding, padding_names);
    field("units", units, unit_names);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: data, and the scalar that constant mode fills with. Pads are per axis and not negative; they may
/// be wider than the data.
struct Pad {
  enum class Mode { constant, reflect, edge, wrap };
  static constexpr std::array<std::string_view, 4> mode_names = {"constant", "reflect", "edge", "wrap"};

  Dims before;
  Dims after;
  Mode mode = Mode::constant;

  static constexpr std::string_view name = "Pad";
  void fields(Fields& field) {
    field("before", before);
    field("after", after);
    field("mode", mode, mode_names);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;

  /// For each output position along an axis of `length`, the input position there, or -1 for the fill.
  Ints sources(size_t axis, int64_t length) const;
};

}  // namespace vkc::op

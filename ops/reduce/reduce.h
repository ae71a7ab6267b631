#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Reduces ascending `axes` to size 1. NaN spreads. Over nothing the result is the identity: 0, 1, or the
/// lowest or highest value of the type (an infinity for floats). An integer mean is cut toward zero.
/// Booleans take only max and min.
struct Reduce {
  enum class Kind { sum, mean, product, max, min };
  static constexpr std::array<std::string_view, 5> kind_names = {"sum", "mean", "product", "max", "min"};

  Kind kind = Kind::sum;
  Ints axes;

  static constexpr std::string_view name = "Reduce";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("axes", axes);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.takes_epilogue = true};
};

}  // namespace vkc::op

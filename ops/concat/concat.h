#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Joins one or more inputs along an axis.
struct Concat {
  int64_t axis = 0;

  static constexpr std::string_view name = "Concat";
  void fields(Fields& field) { field("axis", axis); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;

  /// Whether each of these static inputs would start on a plane of a packed result.
  bool joins_whole_planes(TypeSpan inputs) const;
};

}  // namespace vkc::op

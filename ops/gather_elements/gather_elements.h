#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: data, and integer indices of the same shape but for `axis`. Each index picks one element along
/// that axis. A negative one counts from the end; one that is still out of range is clamped.
struct GatherElements {
  int64_t axis = 0;

  static constexpr std::string_view name = "GatherElements";
  void fields(Fields& field) { field("axis", axis); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: data, and integer indices whose dimensions take the place of `axis`. A negative index counts
/// from the end; one that is still out of range is clamped.
struct Gather {
  int64_t axis = 0;

  static constexpr std::string_view name = "Gather";
  void fields(Fields& field) { field("axis", axis); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

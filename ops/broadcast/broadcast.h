#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Repeats the input along its sizes of 1. The rank stays.
struct Broadcast {
  Dims dims;

  static constexpr std::string_view name = "Broadcast";
  void fields(Fields& field) { field("dims", dims); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

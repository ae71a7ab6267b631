#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// [..., M, K] times [..., K, N], of floats or integers. The inputs have one rank and one type, and their
/// leading axes broadcast.
struct MatMul {
  static constexpr std::string_view name = "MatMul";
  void fields(Fields& /*field*/) {}
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.takes_epilogue = true};
};

}  // namespace vkc::op

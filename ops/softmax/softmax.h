#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Softmax, or its logarithm, along one axis.
struct Softmax {
  int64_t axis = 0;
  bool logarithm = false;

  static constexpr std::string_view name = "Softmax";
  void fields(Fields& field) {
    field("axis", axis);
    field("logarithm", logarithm);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Output axis i is input axis order[i].
struct Transpose {
  Ints order;

  static constexpr std::string_view name = "Transpose";
  void fields(Fields& field) { field("order", order); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

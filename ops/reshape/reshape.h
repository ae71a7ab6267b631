#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The same elements in the same order, under other dimensions.
struct Reshape {
  Dims dims;

  static constexpr std::string_view name = "Reshape";
  void fields(Fields& field) { field("dims", dims); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

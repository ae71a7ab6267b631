#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Along every axis, output element i is input element starts + i * steps, which must exist.
struct Slice {
  Dims starts;
  Ints steps;
  Dims sizes;

  static constexpr std::string_view name = "Slice";
  void fields(Fields& field) {
    field("starts", starts);
    field("steps", steps);
    field("sizes", sizes);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

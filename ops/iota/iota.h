#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// No inputs: the vector 0, 1, ..., length - 1.
struct Iota {
  Dim length;
  DType dtype = i64;

  static constexpr std::string_view name = "Iota";
  void fields(Fields& field) {
    field("length", length);
    field("dtype", dtype);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
};

}  // namespace vkc::op

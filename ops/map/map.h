#pragma once

#include "common/primitive.h"
#include "common/scalar_op.h"

namespace vkc::op {

/// One scalar operation on every element. The inputs have one rank and broadcast along their sizes of 1;
/// they have one type, apart from the boolean condition of `select`.
struct Map {
  ScalarOp operation = ScalarOp::add;
  DType target = f32;  ///< The result type of `cast` and `bit_cast`.

  static constexpr std::string_view name = "Map";
  void fields(Fields& field) {
    field("operation", operation, scalar_op_names);
    field("target", target);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

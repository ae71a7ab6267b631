#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Fails the run with `message` unless its input, a boolean scalar, holds. The output is the input.
/// It stands only in bodies, where the padding pass turns it into one of its checks.
struct Require {
  std::string message;

  static constexpr std::string_view name = "Require";
  void fields(Fields& field);
  static Result<Types> infer(TypeSpan inputs);
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
};

}  // namespace vkc::op

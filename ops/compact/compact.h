#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// From a boolean vector: an int32 vector as long, which holds the positions that are true and then zeros,
/// and the int32 number of those positions.
struct Compact {
  static constexpr std::string_view name = "Compact";
  void fields(Fields& /*field*/) {}
  static Result<Types> infer(TypeSpan inputs);
  static Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs);
  static Status lower(GpuCall& call);
};

}  // namespace vkc::op

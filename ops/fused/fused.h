// Primitives that lowering puts in place of several nodes, for a kernel that does them at once. They are
// never in a blob or on the CPU, where the nodes that they stand for are their reference.
#pragma once

#include "common/primitive.h"
#include "core/errors.h"

namespace vkc::op {

struct GpuOnly {
  static Result<Tensors> reference(TensorSpan /*inputs*/, TypeSpan /*outputs*/) {
    return failure(StatusCode::internal, "a fused node has no CPU side");
  }
};

/// (x - mean) / sqrt(variance + epsilon) along the last axis.
struct Standardize : GpuOnly {
  double epsilon = 0;

  static constexpr std::string_view name = "Standardize";
  void fields(Fields& field) { field("epsilon", epsilon); }
  static bool takes(const Shape& shape);
  static Result<Types> infer(TypeSpan inputs) { return Types{inputs[0]}; }
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.takes_epilogue = true};
};

/// softmax(scale * queries x keys) x values, with the operands of those two MatMuls as its inputs.
struct Attention : GpuOnly {
  double scale = 1;

  static constexpr std::string_view name = "Attention";
  void fields(Fields& field) { field("scale", scale); }
  static bool takes(const Shape& queries, const Shape& keys, const Shape& values);
  static Result<Types> infer(TypeSpan inputs);
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

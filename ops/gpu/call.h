// What a primitive's `lower` is given. It leaves each output with a view or a packed form.
#pragma once

#include "gpu/movement.h"

namespace vkc {

/// The Maps that alone read a primitive's output. It may run them itself and write `result` in place of
/// its own output; otherwise they get a dispatch of their own.
struct Sequel {
  Expression expression;
  GpuTensor* result = nullptr;
  /// Success once the primitive has taken it on; otherwise why it did not.
  Status taken = {StatusCode::unsupported, "this kernel has no epilogue"};
};

struct GpuCall {
  PlanBuilder& plan;
  std::vector<GpuTensor*> inputs, outputs;
  Sequel* sequel = nullptr;

  GpuTensor& input(size_t index = 0) const { return *inputs[index]; }
  GpuTensor& output() const { return *outputs[0]; }

  /// Whether the first input's packed form has lost digits that its view still has, and the output keeps.
  bool packed_input_would_round() const { return input().halves && input().view && !output().halves; }

  /// Allocates the packed output, taking on the sequel if it can be an epilogue.
  PackedResult packed_result() const {
    if (sequel != nullptr) {
      Result<PackedResult> fused = PackedResult::fuse(plan, sequel->expression, output(), *sequel->result);
      sequel->taken = fused.status();
      if (fused) return *std::move(fused);
    }
    return {allocate_packed(plan, output())};
  }
};

}  // namespace vkc

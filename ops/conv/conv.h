#pragma once

#include "common/primitive.h"
#include "common/window.h"

namespace vkc::op {

/// 2-D convolution of floats with zero padding. Inputs: data [N, C, H, W], weights [M, C / groups, KH, KW]
/// and bias [M]. Pads are not negative.
struct Conv {
  Window window;
  int64_t groups = 1;

  static constexpr std::string_view name = "Conv";
  void fields(Fields& field) {
    window.fields(field);
    field("groups", groups);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
  static constexpr GpuHabits gpu = {.reads_packed = true, .takes_epilogue = true};
};

}  // namespace vkc::op

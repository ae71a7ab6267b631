#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Takes coordinates from a tensor back to its image. The corners of a box come back in order, and within the
/// region.
///
/// Inputs, all float32: points [..., 2] or boxes [..., 4]; and the matrices [N, 2, 3] and regions [N, 4] of a
/// PlaceImage. Unless N is 1, it is the first size of the coordinates too.
struct ToSource {
  static constexpr std::string_view name = "ToSource";
  void fields(Fields& /*field*/) {}
  static Result<Types> infer(TypeSpan inputs);
  static Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs);
  static Status lower(GpuCall& call);
};

}  // namespace vkc::op

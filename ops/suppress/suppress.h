#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The greedy pass of non-maximum suppression: a candidate is kept unless it overlaps one kept before it.
///
/// Inputs: float32 boxes [B, N, 4], each its lowest corner and then its highest; int32 candidates [B, C, N],
/// which number boxes, best first, with any negative ones last; and a float32 pair: the intersection over
/// union past which boxes overlap, and the most boxes to keep in each row.
/// Outputs: the int32 boxes kept [B, C, room], and how many each row has [B, C]. The rest of a row is 0.
struct Suppress {
  Dim room;

  static constexpr std::string_view name = "Suppress";
  void fields(Fields& field) { field("room", room); }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

/// Whether the intersection over union of two boxes, each its lowest corner and its highest, is greater.
bool boxes_overlap(const float* a, const float* b, float threshold);

}  // namespace vkc::op

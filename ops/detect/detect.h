#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The end of a detector. Each candidate takes its best class from `first_class` on, the lowest of equals.
/// Those whose score passes the threshold are taken best first, the earlier of equals, and one is kept unless
/// it overlaps one of its class that was kept before it.
///
/// Inputs, all float32: boxes [N, 4]; scores [N, C]; the scalars that a score and an intersection over union
/// must exceed; and optionally an objectness [N, 1], which multiplies the score and must exceed its threshold
/// too. Outputs: corners [room, 4], scores [room], int32 classes [room], and how many there are. The rest is
/// 0.
struct Detect {
  enum Input { boxes, scores, score_threshold, iou_threshold, objectness };

  int64_t room = 1;
  int64_t first_class = 0;
  bool centre_size = false;     ///< The boxes are given so, and not as corners.
  bool across_classes = false;  ///< Overlaps count whatever the classes.

  static constexpr std::string_view name = "Detect";
  void fields(Fields& field) {
    field("room", room);
    field("first_class", first_class);
    field("centre_size", centre_size);
    field("across_classes", across_classes);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

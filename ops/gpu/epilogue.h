// Running the Maps that follow a kernel inside that kernel; see shaders/program/epilogue.glsl.
#pragma once

#include "gpu/program.h"

namespace vkc {

/// How a packed operand is broadcast, as shaders/program/operand.glsl takes it.
int32_t broadcast_bits(const Extent& operand, const Extent& result);

/// Where a kernel's packed result goes, and what is done to it on the way.
struct PackedResult {
  Packed packed;
  Program program = {};
  std::optional<Packed> operand = {};
  int32_t channel_constants = 0;
  /// [slice][constant][lane]. The kernel's own weights follow these.
  GpuWords channel_words = {};

  /// Allocates `result` as `expression` of what a kernel computes, which is its input `computed`. Fails,
  /// having changed nothing, with the reason why the expression cannot be an epilogue.
  static Result<PackedResult> fuse(PlanBuilder& plan, const Expression& expression, GpuTensor& computed,
                                   GpuTensor& result);

  int32_t first_weight() const { return narrow(std::ssize(channel_words) / 4); }
  ResourceId upload_weights(PlanBuilder& plan, const GpuWords& own = {}) const;

  template <class Launch>
  void bind(PlanBuilder& plan, Launch& launch, ResourceId weights) const {
    const Packed other = operand ? *operand : plan.placeholder();
    launch.bindings.result = packed.resource;
    launch.bindings.operand = other.resource;
    launch.bindings.weights = weights;
    // Generic, since only the header of a kernel completes the type that it gives.
    const auto planes_of = [](const auto& tensor) { return tensor.planes(); };
    launch.push.result = planes_of(packed);
    launch.push.operand = planes_of(other);
    launch.constants.has_operand = operand.has_value();
    launch.constants.operand_broadcast = operand ? broadcast_bits(other.extent, packed.extent) : 0;
    launch.constants.channel_constants = channel_constants;
    program.store(launch.constants);
  }
};

}  // namespace vkc

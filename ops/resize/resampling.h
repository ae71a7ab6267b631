// Resizing on the GPU, as a step of its own or by a kernel as it loads.
#pragma once

#include <functional>

#include "gpu/call.h"
#include "resize/resize.h"

namespace vkc::op {

struct ArgReduce;
struct PaintImage;

/// What shaders/resize/resampled.glsl reads. Without taps, that is the source as it is.
struct Resampled {
  Packed source;
  Extent extent = source.extent;     ///< After resizing.
  std::array<int32_t, 3> taps = {};  ///< Along columns, rows and images, as are the starts.
  std::array<int32_t, 3> starts = {};
  bool extrapolates = false;
  GpuWords table = {};

  /// `input` with `channel_axis` as its channels, and the others in order. What the table cannot hold is
  /// resized at once: the channels, a filter that shrinking has widened, any axis before the last three.
  static Resampled of(PlanBuilder& plan, const Resize& resize, GpuTensor& input, int64_t channel_axis);

  /// Where the table is alone in its binding.
  ResourceId upload_table(PlanBuilder& plan) const;

  template <class Launch>
  void bind(Launch& launch, int32_t first_entry = 0) const {
    launch.bindings.source = source.resource;
    launch.constants.taps = taps;
    launch.constants.extrapolates = extrapolates;
    // Generic, as in PackedResult::bind.
    launch.push.source = [](const auto& tensor) { return tensor.planes(); }(source);
    launch.push.tables = {first_entry + starts[0], first_entry + starts[1], first_entry + starts[2]};
  }
};

/// Does the part of `resize` that lies along the `chosen` axes, one at a time.
View resize_along(PlanBuilder& plan, const Resize& resize, GpuTensor& input,
                  const std::function<bool(int64_t)>& chosen);

// The readers that rank what they resize, so that the large scores are never stored. In each `call` the
// first input is the resize's result, and is left alone.

bool ranks_resized(const ArgReduce& op, const Resize& resize, const Shape& source);
Status rank_resized(GpuCall& call, const ArgReduce& op, const Resize& resize, GpuTensor& source);

bool paints_resized(const PaintImage& op, const Resize& resize);
Status paint_resized(GpuCall& call, const PaintImage& op, const Resize& resize, GpuTensor& source);

}  // namespace vkc::op

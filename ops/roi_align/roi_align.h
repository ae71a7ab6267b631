#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Inputs: float data [N, C, H, W], boxes [R, 4] as (x1, y1, x2, y2), and the image [R] of each box, which
/// is clamped. Cuts each box into `height` by `width` bins, and pools evenly spaced bilinear samples in each.
/// A sample more than a pixel outside the data is 0.
struct RoiAlign {
  /// As ONNX defines it, `max` gives the largest of the weighted pixels that make up the samples.
  enum class Kind { average, max };
  static constexpr std::array<std::string_view, 2> kind_names = {"average", "max"};

  Kind kind = Kind::average;
  int64_t height = 1, width = 1;
  int64_t samples = 0;  ///< Along each axis of a bin; 0 for its size in pixels, rounded up.
  double scale = 1;     ///< From the units of the boxes to pixels.
  /// Whether pixel centres are at halves. If not they are at whole numbers, and no box is less than 1 by 1.
  bool half_pixel = true;

  /// Of a bin's samples along an axis of `size` pixels, at most this many reach the data.
  int64_t most_samples(int64_t size) const { return samples > 0 ? samples : size + 5; }

  static constexpr std::string_view name = "RoiAlign";
  void fields(Fields& field) {
    field("kind", kind, kind_names);
    field("height", height);
    field("width", width);
    field("samples", samples);
    field("scale", scale);
    field("half_pixel", half_pixel);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

#pragma once

#include "sample_image/placement.h"

namespace vkc::op {

/// Inputs: those of a Framing, and an image, uint8 [H, W, 4]. Gives float32 [N, C, height, width].
///
/// A pixel is a weighted mean of those that its box touches, under a triangle that reaches one pixel each
/// way, or with `antialias` as far as the next pixel of the tensor. It is `pad` where it lies outside the box
/// or the image. Each channel is then multiplied by `gain`, and `bias` is added.
struct SampleImage {
  enum class Channels { rgb, bgr, rgba, grey };
  static constexpr std::array<std::string_view, 4> channel_names = {"rgb", "bgr", "rgba", "grey"};

  Framing framing;
  Channels channels = Channels::rgb;
  bool antialias = false;
  bool decodes_srgb = false;
  Floats pad, gain, bias;  ///< For each channel.

  int64_t channel_count() const {
    return channels == Channels::grey ? 1 : channels == Channels::rgba ? 4 : 3;
  }
  /// Bounds the work that a box can ask for. Only one more than twice the image's size meets it.
  double widest_radius(const Shape& image) const;

  static constexpr std::string_view name = "SampleImage";
  void fields(Fields& field) {
    framing.list(field);
    field("channels", channels, channel_names);
    field("antialias", antialias);
    field("decodes_srgb", decodes_srgb);
    field("pad", pad);
    field("gain", gain);
    field("bias", bias);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// Draws a tensor as an image of `width` by `height`. For each pixel it finds the point of the tensor that
/// the matrix takes there, reads it, paints what it found, and stores that in a format. Outside the region it
/// finds 0.
struct PaintImage {
  /// The data is [1, C, h, w]; the matrix [1, 2, 3] and region [1, 4] are as PlaceImage gives them; the
  /// threshold and opacity are scalars. Only an overlay or a cut-out has a frame, uint8 [height, width, 4].
  enum Input : size_t { data, matrix, region, threshold, opacity, frame };

  /// `highest` finds the channel that is highest after a bilinear reading.
  enum class Reading { nearest, bilinear, highest };
  /// All but `values` take one channel, and look it up in `colours`. A cut-out keeps as much of the frame as
  /// that colour's alpha, and gives the last colour to classes that have none.
  enum class Paint { values, palette, overlay, cut_out };
  /// `words` is what was found, as [1, C, height, width].
  enum class Format { words, r8, r32f, rgba8, rgba16f };
  static constexpr std::array<std::string_view, 3> reading_names = {"nearest", "bilinear", "highest"};
  static constexpr std::array<std::string_view, 4> paint_names = {"values", "palette", "overlay", "cut_out"};
  static constexpr std::array<std::string_view, 5> format_names = {"words", "r8", "r32f", "rgba8", "rgba16f"};
  static constexpr int64_t most_colours = 1024;

  Dim width, height;
  Dim mapped_width, mapped_height;  ///< The size that the matrix takes the data to have.
  Reading reading = Reading::bilinear;
  bool thresholds = false;  ///< Finds class 1 where the data is greater than the threshold, and else 0.
  Paint paint = Paint::values;
  Format format = Format::words;
  double gain = 1, bias = 0;  ///< For `values` in a format other than `words`, as are the next two.
  bool swaps_red_and_blue = false;
  bool encodes_srgb = false;
  Ints colours = {};       ///< Four bytes each, red lowest.
  int64_t background = 0;  ///< Of a cut-out, likewise.

  bool has_frame() const { return paint == Paint::overlay || paint == Paint::cut_out; }
  bool finds_classes(DType dtype) const {
    return reading == Reading::highest || thresholds || !is_float(dtype);
  }

  static constexpr std::string_view name = "PaintImage";
  void fields(Fields& field) {
    field("width", width);
    field("height", height);
    field("mapped_width", mapped_width);
    field("mapped_height", mapped_height);
    field("reading", reading, reading_names);
    field("thresholds", thresholds);
    field("paint", paint, paint_names);
    field("format", format, format_names);
    field("gain", gain);
    field("bias", bias);
    field("swaps_red_and_blue", swaps_red_and_blue);
    field("encodes_srgb", encodes_srgb);
    field("colours", colours);
    field("background", background);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

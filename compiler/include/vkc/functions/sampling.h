// Functions that read images between their pixels. Data is [batch, channels, spatial axes...].
#pragma once

#include "vkc/builder.h"

namespace vkc {

enum class Interpolation { nearest, linear, cubic };
/// What lies outside an image.
enum class SamplePadding { zeros, border, reflection };

struct GridSampleOptions {
  Interpolation interpolation = Interpolation::linear;
  SamplePadding padding = SamplePadding::zeros;
  /// -1 and 1 are the centres of the first and last pixel, and not their outer edges.
  bool align_corners = false;
};
/// `x` at the points of `grid`, which is [batch, height, width, (x, y)] with coordinates from -1 to 1; and
/// likewise for one or three spatial axes.
Value grid_sample(const Value& x, const Value& grid, const GridSampleOptions& options = {});

struct RoiAlignOptions {
  /// From the units of the boxes to pixels, whose centres are at halves.
  double scale = 1;
  /// Along each axis of a bin; 0 for about one to a pixel.
  std::int64_t samples = 0;
};
/// Each of `boxes`, [count, (x1, y1, x2, y2)], cut from the image that `images` names for it and averaged
/// into `height` by `width` bins.
Value roi_align(const Value& x, const Value& boxes, const Value& images, std::int64_t height,
                std::int64_t width, const RoiAlignOptions& options = {});

}  // namespace vkc

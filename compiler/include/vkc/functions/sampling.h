// Functions that read images between their pixels. Data is [batch, channels, spatial axes...].
#pragma once

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

enum class Interpolation { nearest, linear, cubic };

/// How a position of the result maps to one of the source, under ONNX's names.
enum class ResizeCoordinates {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  align_corners,
  asymmetric,
  tf_half_pixel_for_nn,
  tf_crop_and_resize
};
enum class NearestRounding { round_prefer_floor, round_prefer_ceil, floor, ceil };

struct ResizeOptions {
  Interpolation interpolation = Interpolation::linear;
  ResizeCoordinates coordinates = ResizeCoordinates::half_pixel;
  NearestRounding rounding = NearestRounding::round_prefer_floor;
  /// Widens the filter when shrinking.
  bool antialias = false;
  double cubic_a = -0.75;
  /// Taps outside the source get no weight, rather than its edge.
  bool exclude_outside = false;
  /// For each of the axes, to map positions by in place of the ratio of the sizes.
  std::vector<double> scales;
  /// For tf_crop_and_resize: the start along each of the axes and then the end, from 0 to 1.
  std::vector<double> region;
  /// What lies outside the source then.
  double extrapolation = 0;
};
/// To `sizes` along `axes`. Integers are rounded and saturated.
Value resize(const Value& x, const Axes& axes, const Dims& sizes, const ResizeOptions& options = {});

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
/// The grid of `sizes` that the matrices `theta`, [batch, axes, axes + 1], move, for grid_sample().
Value affine_grid(const Value& theta, const Dims& sizes, bool align_corners = false);

struct RoiAlignOptions {
  /// From the units of the boxes to pixels, whose centres are at halves.
  double scale = 1;
  /// Along each axis of a bin; 0 for about one to a pixel.
  std::int64_t samples = 0;
  /// A bin is the largest of its weighted pixels, as ONNX defines it, and not their average.
  bool takes_max = false;
  /// Off, pixel centres are at whole numbers and no box is less than 1 by 1.
  bool half_pixel = true;
};
/// Each of `boxes`, [count, (x1, y1, x2, y2)], cut from the image that `images` names for it and averaged
/// into `height` by `width` bins.
Value roi_align(const Value& x, const Value& boxes, const Value& images, std::int64_t height,
                std::int64_t width, const RoiAlignOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

// From images to tensors and back. To the graph an image is uint8 [H, W, 4], RGBA; see docs/images.md.
//
// Coordinates are continuous, (x, y) from the top left corner: pixel (0, 0) covers 0 to 1 on both axes.
#pragma once

#include <array>
#include <variant>

#include "vkc/functions/elementwise.h"
#include "vkc/image.h"

#pragma GCC visibility push(default)
namespace vkc {

/// What to do when the image and the tensor differ in proportions.
enum class Fit { stretch, letterbox, centre_crop };
enum class Anchor { centre, top_left };
enum class ColourChannels { rgb, bgr, rgba, grey };
enum class TensorLayout { nchw, nhwc };

/// (x1, y1, x2, y2).
using CropBox = std::array<double, 4>;

/// The steps are: crop, rotate, flip, fit, and then (pixel * scale - mean) / stddev, with pixels 0 to 255.
/// The crop, rotation and flip may be values, such as a Builder::parameter.
struct ImageToTensorOptions {
  Dim width, height;
  /// In the image as it came. A float32 value is one box [4], or N boxes [N, 4] for a batch of N. Whatever
  /// lies outside the image is padding, as is all of a box that is empty or not finite.
  std::variant<std::monostate, CropBox, Value> crop = {};
  bool crop_is_relative = false;  ///< In fractions of the image's size, and not pixels.
  Operand rotation = 0;           ///< Degrees clockwise, taken to the nearest multiple of 90.
  Operand flip = 0;               ///< Mirrors left and right unless it is 0.
  Fit fit = Fit::stretch;
  Anchor anchor = Anchor::centre;  ///< Where a letterboxed image goes.
  bool antialias = false;          ///< Shrinks as Pillow's bilinear filter does, and not as OpenCV's.
  ColourChannels channels = ColourChannels::rgb;
  bool linear = false;  ///< Decodes sRGB to linear light, still 0 to 255, before resizing.
  /// Default 1. Set it to 1 to say that a mean and stddev which look like fractions are meant as they are.
  std::optional<double> scale = {};
  /// One number, or one for each of the tensor's channels, in its order. `pad` is a pixel, 0 to 255.
  std::vector<double> mean = {0}, stddev = {1}, pad = {0};
  TensorLayout layout = TensorLayout::nchw;
};

/// Where in an image the pixels of a tensor came from. It costs nothing unless it is read.
struct ImageMapping {
  Value image;
  Value matrix;       ///< float32 [N, 2, 3]: the image's (x, y) is this times the tensor's (x, y, 1).
  Value region;       ///< float32 [N, 4]: the box of the image that the tensor shows.
  Dim width, height;  ///< Of the tensor.
};

struct ImageTensor {
  Value tensor;  ///< float32.
  ImageMapping mapping;
};

/// One dispatch.
ImageTensor image_to_tensor(const Value& image, const ImageToTensorOptions& options);

/// Takes `points`, [..., 2] in the tensor's pixels, to the image's. For a batch of crops they are [N, ...,
/// 2].
Value points_to_source(const Value& points, const ImageMapping& mapping);
/// The same for [..., (x1, y1, x2, y2)]. Corners come back in order, and within the mapping's region.
Value boxes_to_source(const Value& boxes, const ImageMapping& mapping);

// The functions below are one dispatch each. Those that take a mapping, of one crop, undo it: they give an
// image of the source's size, from a tensor of any size that covers what the mapped tensor covers. Floats
// are interpolated bilinearly, and other types take the nearest. Outside the region the tensor reads as 0.

/// [1, C, h, w], [1, h, w] or [h, w] at the source's size. An argmax over the channels is fused with it.
Value resize_to_source(const Value& x, const ImageMapping& mapping);

/// A pixel is x * scale + bias. For 8-bit formats it is then rounded, and clamped to 0 to 255.
struct ToImageOptions {
  PixelFormat format = PixelFormat::rgba8;  ///< Or r8, r32f or rgba16f.
  double scale = 1, bias = 0;
  bool bgr = false;     ///< The order of the tensor's channels.
  bool linear = false;  ///< The tensor is linear light, to be encoded as sRGB. For 8-bit formats.
  TensorLayout layout = TensorLayout::nchw;
  std::optional<ImageMapping> mapping = {};
};
/// A value for Builder::image_output, from [1, C, h, w], [1, h, w] or [h, w], with 1, 3 or 4 channels.
Value to_image(const Value& x, const ToImageOptions& options = {});

/// What a segmentation model found, at the model's size.
struct Mask {
  /// [1, C, h, w], [1, h, w] or [h, w]. Floats of several channels are scores, and the class is the highest
  /// after resizing. Floats of one channel are a matte from 0 to 1. Integers and booleans are classes.
  Value values;
  /// Makes a matte two classes: 1 where, after resizing, it is greater than this.
  std::optional<Operand> threshold = {};
  TensorLayout layout = TensorLayout::nchw;
};

struct Colour {
  std::uint8_t red = 0, green = 0, blue = 0, alpha = 255;
};
/// Classes take these in turn, and a matte runs through them from first to last; at most 1,024. If there are
/// none, class 0 and a matte of 0 are transparent, and classes have the colours of PASCAL VOC.
using Palette = std::vector<Colour>;

/// r8: classes as they are, and a matte as 0 to 255. r32f: either as it is.
Value mask_image(const Mask& mask, const ImageMapping& mapping, PixelFormat format = PixelFormat::r8);

/// RGBA8 of the mask's own size, or of the source's.
Value palette(const Mask& mask, const Palette& colours = {});
Value palette(const Mask& mask, const ImageMapping& mapping, const Palette& colours = {});

struct OverlayOptions {
  Palette colours = {};
  Operand opacity = 0.5;
};
/// RGBA8: the mask's colours over the source.
Value overlay(const Mask& mask, const ImageMapping& mapping, const OverlayOptions& options = {});

struct CutOutOptions {
  std::vector<std::int64_t> classes = {};  ///< Those to keep. Default: all but 0.
  Colour background = {0, 0, 0, 0};
};
/// RGBA8: the source where the mask is, over a background.
Value cut_out(const Mask& mask, const ImageMapping& mapping, const CutOutOptions& options = {});

/// Moves `previous`, [N, C, h, w], by `motion`: float32 [N, 2, h', w'], which says for each pixel of the
/// present frame how far it has come since, as (x, y) in its own pixels. What came from outside is 0.
Value warp(const Value& previous, const Value& motion);

struct SmoothingOptions {
  Operand memory = 0.7;              ///< The share of the past in each result, from 0 to just under 1.
  std::optional<Value> motion = {};  ///< As for warp().
};
/// An exponential average over frames of `current`, float32 [N, C, h, w] of a fixed size, with no fading in.
/// Declares the input `state`, which need not be set, and the output `state` + "_next", to be fed back to it.
Value smooth_over_time(const Value& current, const std::string& state, const SmoothingOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

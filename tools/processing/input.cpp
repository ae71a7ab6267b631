// Before a model: normalising a tensor, or making one from an image.
#include <cfloat>
#include <cmath>

#include "builder/normalisation.h"
#include "common/shape_rules.h"
#include "core/elements.h"
#include "core/errors.h"
#include "formats/warning.h"
#include "processing/stages.h"
#include "vision/axes.h"

namespace vkc::cli {
namespace {

/// How many channels the options speak of; 1 if they treat all channels alike.
Result<int64_t> stated_channels(const InputOptions& options) {
  size_t channels = options.bgr ? 3 : 1;
  for (const size_t count : {options.scale.size(), options.mean.size(), options.stddev.size()}) {
    if (count <= 1 || count == channels) continue;
    if (channels > 1) {
      return invalid(
          "--scale, --mean and --std: expected 1 or {} values in each, found {}; give one per channel",
          channels, count);
    }
    channels = count;
  }
  return static_cast<int64_t>(channels);
}

Result<Value> normalise(const Value& input, int64_t channel_axis, const InputOptions& options) {
  if (!is_float(input.dtype())) {
    return invalid("--scale, --mean and --std need floats, found {}; leave them out", name_of(input.dtype()));
  }
  const auto is_zero = [](double value) { return std::abs(value) < FLT_MIN; };
  if (std::any_of(options.stddev.begin(), options.stddev.end(), is_zero)) {
    return invalid("--std: expected numbers to divide by, found 0; use 1 to leave a channel unscaled");
  }
  Value x = input.dtype() == f16 ? cast(input, f32) : input;
  using Arithmetic = Value (*)(const Operand&, const Operand&);
  const std::array<std::pair<Arithmetic, const std::vector<double>*>, 3> steps = {
      {{operator*, &options.scale}, {operator-, &options.mean}, {operator/, &options.stddev}}};
  for (const auto& [apply, values] : steps) {
    if (values->empty()) continue;
    for (const double value : *values) {
      if (std::abs(value) <= FLT_MAX) continue;
      return invalid(
          "--scale, --mean and --std: expected numbers that fit float32, found {}; use smaller ones", value);
    }
    Shape shape(x.rank(), 1);
    if (values->size() > 1) shape[channel_axis] = std::ssize(*values);
    VKC_ASSIGN(Tensor operand, make_tensor(x.dtype(), shape, *values));
    x = apply(x, Builder::of(x).constant(std::move(operand)));
  }
  return cast(x, input.dtype());
}

Floats or_else(const Floats& given, double usual) { return given.empty() ? Floats{usual} : given; }

/// Whether the numbers suit pixels from 0 to 255.
Status check_for_pixels(const InputOptions& options) {
  const std::optional<double> scale = options.scale.empty() ? std::nullopt : std::optional(options.scale[0]);
  return check_normalisation(scale, or_else(options.mean, 0), or_else(options.stddev, 1))
      .with_context("--scale, --mean and --std");
}

Result<Value> from_tensor(const Value& input, const Model& model, const InputOptions& options) {
  VKC_ASSIGN(const int64_t channels, stated_channels(options));
  const std::optional<int64_t> axis = channels > 1 ? input_channel_axis(model, 0, {channels}) : 0;
  if (!axis) {
    return invalid("expected one plain channel axis of size {}, found shape {}; {}", channels,
                   to_string(input.dims()),
                   options.bgr ? "--bgr is for colour pictures" : "give one value, or one for each channel");
  }
  const Value ordered = options.bgr ? flip(input, *axis) : input;
  if (options.scale.empty() && options.mean.empty() && options.stddev.empty()) return ordered;
  VKC_ASSIGN(Value normalised, normalise(ordered, *axis, options));
  // Only a warning, since a tensor need not hold pixels.
  if (const Status suits = check_for_pixels(options); !suits && input.rank() >= 3) warn(suits.message());
  return normalised;
}

Result<PictureAxes> picture_axes_of(const Model& model, const InputOptions& options) {
  const Dims& dims = model.inputs()[0].type.dims;
  const int64_t rank = std::ssize(dims);
  const std::optional<int64_t> channel = !options.layout ? input_channel_axis(model, 0, {1, 3, 4})
                                         : options.layout == TensorLayout::nchw ? rank - 3
                                                                                : rank - 1;
  if (const std::optional<PictureAxes> axes = one_picture(dims, channel)) return *axes;
  return invalid(
      "an image needs an input that is plainly one picture of 1, 3 or 4 channels, found shape {}; if it is "
      "one, say how with --layout",
      to_string(dims));
}

Result<ColourChannels> colour_channels(const Dim& count, bool bgr) {
  if (!count.is_static() || count == 3) return bgr ? ColourChannels::bgr : ColourChannels::rgb;
  if (bgr) return invalid("--bgr: expected 3 channels, found {}; leave the flag out", count.value());
  if (count == 1 || count == 4) return count == 1 ? ColourChannels::grey : ColourChannels::rgba;
  return invalid("expected 1, 3 or 4 channels, found {}; check --layout", count.value());
}

/// A symbolic size takes the one given, or else the image's.
Result<Dim> side_of(const Dim& declared, size_t axis, const Value& image, const InputOptions& options) {
  if (options.size.empty()) return declared.is_static() ? declared : image.dim(static_cast<int64_t>(axis));
  if (!differ(declared, options.size[axis])) return Dim(options.size[axis]);
  return invalid("--image-input: expected the model's {} of {}, found {}; leave the size out",
                 axis == 0 ? "height" : "width", declared.value(), options.size[axis]);
}

/// image_to_tensor() has one scale, so several go into the mean and the stddev.
Status set_normalisation(ImageToTensorOptions& conversion, const InputOptions& options) {
  VKC_ASSIGN(const int64_t channels, stated_channels(options));
  VKC_TRY(check_for_pixels(options));
  conversion.mean = or_else(options.mean, 0);
  conversion.stddev = or_else(options.stddev, 1);
  conversion.scale = options.scale.size() == 1 ? options.scale[0] : 1;
  if (options.scale.size() <= 1) return {};
  for (Floats* numbers : {&conversion.mean, &conversion.stddev}) {
    numbers->resize(channels, (*numbers)[0]);
    for (int64_t channel = 0; channel < channels; ++channel) (*numbers)[channel] /= options.scale[channel];
  }
  return {};
}

Result<Feed> from_image(Builder& builder, const Model& model, const InputOptions& options) {
  const TensorInfo& info = model.inputs()[0];
  const Dims& dims = info.type.dims;
  if (info.is_image)
    return invalid("it is an image already; compile the ONNX file with all the flags at once");
  if (info.type.dtype == i8 || info.type.dtype == boolean)
    return invalid("expected a type that holds pixels, found {}; feed the model a tensor",
                   name_of(info.type.dtype));
  if (options.anchor != Anchor::centre && options.fit != Fit::letterbox)
    return invalid("--anchor is for --fit letterbox; leave it out, or choose a part with --crop");
  VKC_ASSIGN(const PictureAxes axes, picture_axes_of(model, options));
  const Value image = builder.image_input(info.name);
  VKC_ASSIGN(const Tensor crop, make_tensor(f32, {4}, options.crop));
  ImageToTensorOptions conversion = {
      .crop = builder.parameter("crop", crop),
      .crop_is_relative = true,
      .rotation = builder.parameter("rotation", options.rotation),
      .flip = builder.parameter("flip", options.flip ? 1 : 0),
      .fit = options.fit,
      .anchor = options.anchor,
      .antialias = options.antialias,
      .linear = options.linear,
      .pad = options.pad,
      .layout = axes.channel < axes.height ? TensorLayout::nchw : TensorLayout::nhwc};
  VKC_ASSIGN(conversion.height, side_of(dims[axes.height], 0, image, options));
  VKC_ASSIGN(conversion.width, side_of(dims[axes.width], 1, image, options));
  VKC_ASSIGN(conversion.channels, colour_channels(dims[axes.channel], options.bgr));
  VKC_TRY(set_normalisation(conversion, options));
  auto [tensor, mapping] = image_to_tensor(image, conversion);
  if (dims.size() == 3) tensor = squeeze(tensor, {0});
  tensor = cast(is_float(info.type.dtype) ? tensor : round(tensor), info.type.dtype);
  VKC_TRY(builder.status());
  return Feed{tensor, mapping};
}

}  // namespace

Result<Feed> add_first_input(Builder& builder, const Model& model, const InputOptions& options) {
  if (options.is_image || model.inputs()[0].is_image) return from_image(builder, model, options);
  VKC_ASSIGN(Value tensor, from_tensor(builder.input(model.inputs()[0]), model, options));
  return Feed{std::move(tensor)};
}

}  // namespace vkc::cli

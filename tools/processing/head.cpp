// After a model: classes, masks and pictures from its first output.
#include "core/errors.h"
#include "core/text.h"
#include "processing/stages.h"
#include "vision/axes.h"
#include "vkc/functions.h"

namespace vkc::cli {
namespace {

using Axis = std::optional<int64_t>;

Result<int64_t> class_axis(const Model& model, const HeadOptions& options) {
  const Dims& dims = model.outputs()[0].type.dims;
  const int64_t rank = std::ssize(dims);
  const std::string_view flag = options.argmax ? "--add-argmax" : "--class-axis";
  if (const Axis axis = options.class_axis) {
    if (*axis >= -rank && *axis < rank) return *axis < 0 ? *axis + rank : *axis;
    return invalid("{}: expected an axis of shape {}, found {}; count from 0", flag, to_string(dims), *axis);
  }
  const Axis found = output_channel_axis(model, 0);
  if (!found)
    return invalid("the class axis of shape {} is ambiguous; name it with {}=AXIS", to_string(dims), flag);
  if (dims[*found] == 1) {
    return invalid(
        "expected several classes, found one channel on axis {} of shape {}; use --add-threshold instead, or "
        "name another axis with {}=AXIS",
        *found, to_string(dims), flag);
  }
  return *found;
}

Result<Axes> picture_axes(const Value& x, Axis channel_axis) {
  const int64_t rank = x.rank();
  if (rank == 3 && !channel_axis) return Axes{1, 2};
  if ((rank == 3 || rank == 4) && channel_axis == rank - 3) return Axes{rank - 2, rank - 1};
  if ((rank == 3 || rank == 4) && channel_axis == rank - 1) return Axes{rank - 3, rank - 2};
  return invalid(
      "expected a picture that is plainly NCHW or NHWC, found shape {}; if it is one, name its channels with "
      "--class-axis",
      to_string(x.dims()));
}

/// [N, C, H, W].
Result<Value> as_planes(const Value& x, Axis channel_axis) {
  VKC_ASSIGN(const Axes axes, picture_axes(x, channel_axis));
  const Value planar = axes[1] == x.rank() - 1 ? x : move_axis(x, -1, -3);
  return x.rank() == 3 ? unsqueeze(planar, {0}) : planar;
}

/// After any --add-resize WxH.
Result<Value> resized(const Value& x, Axis channel_axis, const HeadOptions& options) {
  if (options.resize.empty()) return x;
  VKC_ASSIGN(const Axes axes, picture_axes(x, channel_axis).with_context("--add-resize"));
  return resize(x, axes, to_dims(options.resize));
}

/// In the layout of `x`.
Result<Value> at_source_size(const Value& x, Axis channel_axis, const ImageMapping& mapping) {
  VKC_ASSIGN(const Value planes, as_planes(x, channel_axis).with_context("--add-resize"));
  const Value large = resize_to_source(planes, mapping);
  const Value planar = x.rank() == 3 ? squeeze(large, {0}) : large;
  return channel_axis == x.rank() - 1 ? move_axis(planar, -3, -1) : planar;
}

void print_classes(std::string_view head, const Value& scores, int64_t axis) {
  if (!scores.valid()) return;
  fmt::print("{:8}over axis {} of {}: {} classes\n", head, axis, to_string(scores.dims()),
             printable(scores.dim(axis).to_string()));
}

void add_top_classes(const Call& call, int64_t axis, int64_t k) {
  const Value scores = call.activated(0, axis, Activation::softmax);
  print_classes("top-k", scores, axis);
  Axes ones;
  const Value rows = move_axis(scores, axis, -1);
  for (int64_t other = 1; other + 1 < rows.rank(); ++other) {
    if (rows.dim(other) == 1) ones.push_back(other);
  }
  output_top_classes(top_classes(squeeze(rows, ones), k, {.axis = -1, .softmax = false}));
}

Status add_image(const Call& call, const Value& x, Axis axis) {
  const std::vector<double>& range = call.options.head.image_range;
  const double scale = 255 / (range[1] - range[0]);
  VKC_ASSIGN(const Value planes, as_planes(x, axis));
  const ToImageOptions conversion = {
      .scale = scale,
      .bias = -range[0] * scale,
      .bgr = call.options.input.bgr && planes.dim(1) == 3,
      .linear = call.options.input.linear,
      .mapping = call.options.head.resize_to_source ? call.feed.mapping : std::nullopt};
  Builder::of(x).image_output(call.model.outputs()[0].name, to_image(planes, conversion));
  return {};
}

/// At the size that --add-resize gives.
Value coloured(const Call& call, Mask mask) {
  const HeadOptions& options = call.options.head;
  if (options.resize_to_source && call.feed.mapping)
    return palette(mask, *call.feed.mapping, options.pictures.colours);
  if (!options.resize.empty()) mask.values = resize(mask.values, {2, 3}, to_dims(options.resize));
  return palette(mask, options.pictures.colours);
}

/// `mask` has the model's size.
void add_pictures(const Call& call, const Mask& mask) {
  const PictureOptions& options = call.options.head.pictures;
  const std::optional<ImageMapping>& mapping = call.feed.mapping;
  Builder builder = Builder::of(mask.values);
  if (options.palette) builder.image_output("palette", coloured(call, mask));
  if (!mapping) return;  // The other flags make the input an image.
  if (options.mask) builder.image_output("mask", mask_image(mask, *mapping));
  if (options.overlay) {
    builder.image_output(
        "overlay", overlay(mask, *mapping, {options.colours, builder.parameter("opacity", options.opacity)}));
  }
  if (options.cut_out) builder.image_output("cut_out", cut_out(mask, *mapping, options.cutting));
}

/// The first output under its own name, as classes, booleans or scores.
Status add_tensor(const Call& call, Value x, Axis axis, const std::optional<Operand>& level) {
  const HeadOptions& options = call.options.head;
  VKC_ASSIGN(x, resized(x, axis, options));
  if (options.resize_to_source && call.feed.mapping) {
    VKC_ASSIGN(x, at_source_size(x, axis, *call.feed.mapping));
  }
  if (options.argmax && axis) {
    print_classes("argmax", x, *axis);
    x = argmax(x, *axis);
  }
  Builder::of(x).output(call.model.outputs()[0].name, level ? threshold(x, *level) : x);
  return {};
}

}  // namespace

Result<size_t> add_head(const Call& call) {
  const HeadOptions& options = call.options.head;
  Axis axis = output_channel_axis(call.model, 0);
  if (options.argmax || options.top_k || options.class_axis || options.activation == Activation::softmax) {
    VKC_ASSIGN(axis, class_axis(call.model, options));
  }
  if (options.top_k && axis) {
    add_top_classes(call, *axis, *options.top_k);
    return 1;
  }
  const Value x = call.activated(0, axis.value_or(0), Activation::none);
  if (!options.image_range.empty()) {
    VKC_ASSIGN(const Value large, resized(x, axis, options));
    VKC_TRY(add_image(call, large, axis));
    return 1;
  }
  std::optional<Operand> level;
  if (options.threshold) level = Builder::of(x).parameter("threshold", *options.threshold);
  // Beside a picture, the large tensor would only be more to read back.
  if (options.argmax || !options.pictures.any()) VKC_TRY(add_tensor(call, x, axis, level));
  if (options.pictures.any()) {
    VKC_ASSIGN(const Value planes, as_planes(x, axis));
    add_pictures(call, {planes, level});
  }
  return 1;
}

}  // namespace vkc::cli

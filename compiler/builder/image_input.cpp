// From images to tensors, and from the tensor's coordinates to the image's.
#include <cmath>

#include "builder/arguments.h"
#include "builder/normalisation.h"
#include "common/shape_rules.h"
#include "sample_image/sample_image.h"
#include "to_source/to_source.h"
#include "vkc/functions/image.h"

namespace vkc {
namespace {

double largest_size(const Floats& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

Result<Floats> per_channel(std::string_view name, const Floats& numbers, int64_t channels) {
  if (numbers.size() == 1) return Floats(channels, numbers[0]);
  if (std::ssize(numbers) == channels) return numbers;
  return invalid("{}: expected one number, or {} for the channels, found {}", name, channels, numbers.size());
}

Result<op::SampleImage> sampling_of(const ImageToTensorOptions& options) {
  op::SampleImage op = {
      .framing = {.width = options.width,
                  .height = options.height,
                  .fit = static_cast<op::Framing::Fit>(options.fit),
                  .centres_letterbox = options.anchor == Anchor::centre,
                  .boxes_are_relative = options.crop_is_relative || options.crop.index() == 0},
      .channels = static_cast<op::SampleImage::Channels>(options.channels),
      .antialias = options.antialias,
      .decodes_srgb = options.linear};
  VKC_ASSIGN(op.pad, per_channel("pad", options.pad, op.channel_count()));
  VKC_ASSIGN(const Floats mean, per_channel("mean", options.mean, op.channel_count()));
  VKC_ASSIGN(const Floats stddev, per_channel("stddev", options.stddev, op.channel_count()));
  VKC_TRY(check_normalisation(options.scale, mean, stddev));
  for (size_t i = 0; i < mean.size(); ++i) {
    op.gain.push_back(options.scale.value_or(1) / stddev[i]);
    op.bias.push_back(-mean[i] / stddev[i]);
  }
  return op;
}

Status check_crop(const CropBox& box, bool is_relative) {
  const auto refusal = [&](std::string_view reason) {
    return invalid("the crop ({}, {}, {}, {}) {}", box[0], box[1], box[2], box[3], reason);
  };
  const double shorter_side = std::min(box[2] - box[0], box[3] - box[1]);
  const double reach = largest_size({box.begin(), box.end()});
  if (!(box[0] < box[2] && box[1] < box[3]))
    return refusal("is empty; give two corners, x1, y1, x2, y2, and not a size");
  if (is_relative && reach > 4)
    return refusal("looks like pixels; give fractions, or leave crop_is_relative out");
  if (!is_relative && reach <= 1 && shorter_side < 1)
    return refusal("is less than a pixel; for fractions of the image, set crop_is_relative");
  return {};
}

/// What is fixed can be refused. Values are given a meaning whatever they hold.
Status check_fixed_geometry(const ImageToTensorOptions& options) {
  if (!options.rotation.value() && std::fmod(options.rotation.number(), 90) != 0) {
    return invalid("expected a rotation in degrees that is a multiple of 90, found {}",
                   options.rotation.number());
  }
  const CropBox* box = std::get_if<CropBox>(&options.crop);
  return box == nullptr ? Status() : check_crop(*box, options.crop_is_relative);
}

Value boxes_of(const Value& image, const ImageToTensorOptions& options) {
  if (const Value* boxes = std::get_if<Value>(&options.crop)) return with_rank(*boxes, 2);
  const CropBox* given = std::get_if<CropBox>(&options.crop);
  const CropBox box = given != nullptr ? *given : CropBox{0, 0, 1, 1};
  return with_rank(Builder::of(image).vector({box.begin(), box.end()}), 2);
}

Value scalar_of(const Operand& operand, const Value& near) {
  const Value value = value_of(operand, near, f32, "rotation or flip");
  return element_count(value.dims()) == 1 ? reshape(value, {}) : value;
}

Status check_coordinates(const Value& x, int64_t count, const ImageMapping& mapping) {
  if (x.dtype() != f32 || x.rank() == 0 || differ(x.dims().back(), count)) {
    return invalid("expected float32 with {} coordinates on the last axis, found {}", count,
                   to_string(TensorType{x.dtype(), x.dims()}));
  }
  if (mapping.matrix.rank() != 3) return invalid("the mapping is empty; take it from image_to_tensor");
  const Dim crops = mapping.matrix.dim(0);
  if (crops == 1 || (x.rank() > 1 && !differ(x.dim(0), crops))) return {};
  return invalid("expected a first axis for the {} crops, found shape {}", crops.to_string(),
                 to_string(x.dims()));
}

}  // namespace

Status check_normalisation(std::optional<double> scale, const Floats& mean, const Floats& stddev) {
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!is_finite(scale.value_or(1)) || !std::ranges::all_of(mean, is_finite) ||
      !std::ranges::all_of(stddev, is_finite) || std::ranges::count(stddev, 0.0) > 0) {
    return invalid("expected a finite scale, mean and std, and a std that is not 0");
  }
  const double largest_mean = largest_size(mean);
  const double largest_stddev = largest_size(stddev);
  const bool changes_nothing = largest_mean == 0 && std::ranges::count(stddev, 1.0) == std::ssize(stddev);
  if (!scale && largest_mean <= 1 && largest_stddev <= 1 && !changes_nothing) {
    return invalid(
        "the mean and std look like values for pixels of 0-1, but pixels are 0-255; set the scale to 1/255 "
        "(0.00392157), or multiply both by 255. If they are meant as they are, set the scale to 1");
  }
  if (scale && std::abs(*scale) * 255 < 1.01 && largest_mean > 10) {
    return invalid(
        "the mean looks like a value for pixels of 0-255, but the scale makes them 0-1; leave the scale out");
  }
  return {};
}

ImageTensor image_to_tensor(const Value& image, const ImageToTensorOptions& options) {
  BuilderState* builder = BuilderState::of(image);
  if (builder == nullptr) return {};
  const NamedCall call(image, "image_to_tensor");
  for (const Status& checked :
       {op::check_rgba({image.dtype(), image.dims()}), check_fixed_geometry(options)}) {
    if (!checked) return {fail(image, checked)};
  }
  VKC_ASSIGN_OR_FAIL(image, const op::SampleImage op, sampling_of(options));
  const Value boxes = boxes_of(image, options);
  const Value rotation = scalar_of(options.rotation, image);
  const Value flip = scalar_of(options.flip, image);
  const Value tensor = apply(op, {boxes, rotation, flip, image});
  const std::vector<Value> placed =
      builder->apply(op::PlaceImage{op.framing, image.dim(1), image.dim(0)}, {boxes, rotation, flip});
  return {options.layout == TensorLayout::nhwc ? transpose(tensor, {0, 2, 3, 1}) : tensor,
          {image, placed.front(), placed.back(), options.width, options.height}};
}

Value points_to_source(const Value& points, const ImageMapping& mapping) {
  if (const Status checked = check_coordinates(points, 2, mapping); !checked) {
    return refuse(points, "points_to_source", checked);
  }
  return apply(op::ToSource{}, {points, mapping.matrix, mapping.region});
}

Value boxes_to_source(const Value& boxes, const ImageMapping& mapping) {
  if (const Status checked = check_coordinates(boxes, 4, mapping); !checked) {
    return refuse(boxes, "boxes_to_source", checked);
  }
  return apply(op::ToSource{}, {boxes, mapping.matrix, mapping.region});
}

}  // namespace vkc

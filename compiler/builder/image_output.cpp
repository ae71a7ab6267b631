// From tensors to images.
#include <cmath>

#include "builder/arguments.h"
#include "image/voc_colour.h"
#include "paint_image/paint_image.h"
#include "vkc/functions/image.h"

namespace vkc {
namespace {

using op::PaintImage;

/// One call of the primitive, which each function here fills in.
struct Painting {
  std::string_view call;
  Value data;  ///< [1, C, h, w].
  const ImageMapping* mapping = nullptr;
  PaintImage op = {};
  Operand threshold = 0, opacity = 1;
};

/// How far a picture's proportions are from the mapped tensor's, as a logarithm.
double distortion(const Dim& height, const Dim& width, const ImageMapping& mapping) {
  const auto size = [](const Dim& dim) { return static_cast<double>(dim.value()); };
  return std::abs(std::log(size(width) / size(height) * size(mapping.height) / size(mapping.width)));
}

/// Rows would pass for classes and draw noise, so the layout is held against the mapping.
Status check_layout(const Dims& dims, TensorLayout layout, const ImageMapping& mapping) {
  const bool is_nhwc = layout == TensorLayout::nhwc;
  const Dims stated = {dims[is_nhwc ? 1 : 2], dims[is_nhwc ? 2 : 3]};
  const Dims other = {dims[is_nhwc ? 2 : 1], dims[is_nhwc ? 3 : 2]};
  const Dims mapped = {mapping.height, mapping.width};
  if (stated == mapped || dims[is_nhwc ? 3 : 1] == 1) return {};
  const bool are_known = is_static(dims) && is_static(mapped);
  const bool only_other_fits = are_known && distortion(other[0], other[1], mapping) < 0.1 &&
                               distortion(stated[0], stated[1], mapping) > 0.3;
  if (other != mapped && !only_other_fits) return {};
  return invalid(
      "expected {0} with the proportions of the mapped tensor, which is {1} high and {2} wide, found shape "
      "{3}, "
      "which has them as {4}; set the layout to {4}, or transpose it",
      is_nhwc ? "nhwc" : "nchw", mapping.height.to_string(), mapping.width.to_string(), to_string(dims),
      is_nhwc ? "nchw" : "nhwc");
}

Value as_planes(const Value& x, TensorLayout layout, const ImageMapping* mapping, std::string_view call) {
  if (x.rank() == 4 && mapping != nullptr) {
    if (const Status fits = check_layout(x.dims(), layout, *mapping); !fits) return refuse(x, call, fits);
  }
  if (x.rank() == 4) return layout == TensorLayout::nhwc ? transpose(x, {0, 3, 1, 2}) : x;
  if (x.rank() == 2 || (x.rank() == 3 && x.dim(0) == 1)) return with_rank(x, 4);
  return refuse(x, call,
                invalid("expected shape 1xCxHxW, 1xHxW or HxW, found {}; reshape it", to_string(x.dims())));
}

Painting of_values(std::string_view call, const Value& x, TensorLayout layout, const ImageMapping* mapping) {
  const bool blends = is_float(x.dtype()) && mapping != nullptr;
  return {call,
          as_planes(x, layout, mapping, call),
          mapping,
          {.reading = blends ? PaintImage::Reading::bilinear : PaintImage::Reading::nearest}};
}

Painting of_mask(std::string_view call, const Mask& mask, const ImageMapping* mapping) {
  Painting painting = of_values(call, mask.values, mask.layout, mapping);
  painting.op.thresholds = mask.threshold.has_value();
  painting.threshold = mask.threshold.value_or(0);
  if (painting.data.valid() && is_float(painting.data.dtype()) && painting.data.dim(1) != 1) {
    painting.op.reading = PaintImage::Reading::highest;
  }
  return painting;
}

Value float_scalar(const Operand& operand, const Painting& painting) {
  const Value value = cast(value_of(operand, painting.data, f32, painting.call), f32);
  return element_count(value.dims()) == 1 ? reshape(value, {}) : value;
}

Value paint(Painting painting) {
  const Value& data = painting.data;
  if (!data.valid()) return data;
  PaintImage& op = painting.op;
  std::vector<Value> inputs = {data};
  if (const ImageMapping* mapping = painting.mapping) {
    if (mapping->image.rank() != 3) {
      return refuse(data, painting.call, invalid("the mapping is empty; take it from image_to_tensor"));
    }
    op.width = mapping->image.dim(1);
    op.height = mapping->image.dim(0);
    op.mapped_width = mapping->width;
    op.mapped_height = mapping->height;
    inputs.insert(inputs.end(), {mapping->matrix, mapping->region});
  } else {
    Builder builder = Builder::of(data);
    op.width = op.mapped_width = data.dim(3);
    op.height = op.mapped_height = data.dim(2);
    inputs.push_back(reshape(builder.vector({1, 0, 0, 0, 1, 0}), {1, 2, 3}));
    inputs.push_back(reshape(builder.vector({0, 0, 1e10, 1e10}), {1, 4}));
  }
  inputs.insert(inputs.end(),
                {float_scalar(painting.threshold, painting), float_scalar(painting.opacity, painting)});
  if (op.has_frame()) inputs.push_back(painting.mapping->image);

  Types types;
  for (const Value& input : inputs) types.push_back({input.dtype(), input.dims()});
  if (const Result<Types> checked = op.infer(types); !checked)
    return refuse(data, painting.call, checked.status());
  return vkc::apply(op, inputs);
}

Result<PaintImage::Format> output_format(PixelFormat format) {
  if (format == PixelFormat::rgba8) return PaintImage::Format::rgba8;
  if (format == PixelFormat::r8) return PaintImage::Format::r8;
  if (format == PixelFormat::r32f) return PaintImage::Format::r32f;
  if (format == PixelFormat::rgba16f) return PaintImage::Format::rgba16f;
  return invalid("expected the format rgba8, r8, r32f or rgba16f; the others are only for inputs");
}

int64_t word_of(const Colour& colour) {
  return colour.red | colour.green << 8 | colour.blue << 16 | int64_t{colour.alpha} << 24;
}

Colour default_colour(int number) {
  const auto [red, green, blue] = voc_colour(number);
  return {red, green, blue, static_cast<std::uint8_t>(number == 0 ? 0 : 255)};
}

Palette default_palette(const Painting& painting) {
  if (!painting.op.finds_classes(painting.data.dtype())) return {{0, 255, 0, 0}, {0, 255, 0, 255}};
  const bool is_ranked =
      painting.op.reading == PaintImage::Reading::highest && painting.data.dim(1).is_static();
  const int64_t classes = painting.op.thresholds ? 2 : is_ranked ? painting.data.dim(1).value() : 256;
  Palette colours;
  for (int number = 0; number < std::clamp<int64_t>(classes, 1, 256); ++number)
    colours.push_back(default_colour(number));
  return colours;
}

Value paint_in_colours(Painting painting, PaintImage::Paint how, const Palette& colours) {
  painting.op.paint = how;
  painting.op.format = PaintImage::Format::rgba8;
  for (const Colour& colour : colours.empty() ? default_palette(painting) : colours) {
    painting.op.colours.push_back(word_of(colour));
  }
  return paint(std::move(painting));
}

/// Opaque for what is kept. The last colour stands for all later classes.
Result<Palette> stencil_of(const std::vector<int64_t>& classes) {
  constexpr Colour dropped = {0, 0, 0, 0};
  if (classes.empty()) return Palette{dropped, Colour()};
  Palette stencil;
  for (const int64_t number : classes) {
    if (number < 0 || number > PaintImage::most_colours - 2) {
      return invalid("expected classes from 0 to {}, found {}", PaintImage::most_colours - 2, number);
    }
    stencil.resize(std::max<size_t>(stencil.size(), number + 2), dropped);
    stencil[number] = Colour();
  }
  return stencil;
}

}  // namespace

Value resize_to_source(const Value& x, const ImageMapping& mapping) {
  const Value resized = paint(of_values("resize_to_source", x, TensorLayout::nchw, &mapping));
  return resized.valid() ? reshape(resized, dims_between(resized, 4 - x.rank(), 4)) : resized;
}

Value to_image(const Value& x, const ToImageOptions& options) {
  Painting painting = of_values("to_image", x, options.layout, options.mapping ? &*options.mapping : nullptr);
  VKC_ASSIGN_OR_REFUSE(x, painting.call, painting.op.format, output_format(options.format));
  if (options.linear && options.format != PixelFormat::rgba8 && options.format != PixelFormat::r8) {
    return refuse(x, painting.call, invalid("only 8-bit formats are encoded as sRGB; leave `linear` out"));
  }
  painting.op.gain = options.scale;
  painting.op.bias = options.bias;
  painting.op.swaps_red_and_blue = options.bgr;
  painting.op.encodes_srgb = options.linear;
  return paint(std::move(painting));
}

Value mask_image(const Mask& mask, const ImageMapping& mapping, PixelFormat format) {
  Painting painting = of_mask("mask_image", mask, &mapping);
  if (format != PixelFormat::r8 && format != PixelFormat::r32f) {
    return refuse(mask.values, painting.call,
                  invalid("expected the format r8 or r32f; for colours use palette()"));
  }
  painting.op.format = *output_format(format);
  if (format == PixelFormat::r8 && !painting.op.finds_classes(mask.values.dtype())) painting.op.gain = 255;
  return paint(std::move(painting));
}

Value palette(const Mask& mask, const Palette& colours) {
  return paint_in_colours(of_mask("palette", mask, nullptr), PaintImage::Paint::palette, colours);
}

Value palette(const Mask& mask, const ImageMapping& mapping, const Palette& colours) {
  return paint_in_colours(of_mask("palette", mask, &mapping), PaintImage::Paint::palette, colours);
}

Value overlay(const Mask& mask, const ImageMapping& mapping, const OverlayOptions& options) {
  Painting painting = of_mask("overlay", mask, &mapping);
  painting.opacity = options.opacity;
  return paint_in_colours(std::move(painting), PaintImage::Paint::overlay, options.colours);
}

Value cut_out(const Mask& mask, const ImageMapping& mapping, const CutOutOptions& options) {
  Painting painting = of_mask("cut_out", mask, &mapping);
  if (!options.classes.empty() && !painting.op.finds_classes(mask.values.dtype())) {
    return refuse(mask.values, painting.call,
                  invalid("a matte has no classes; leave them out, or set a threshold"));
  }
  VKC_ASSIGN_OR_REFUSE(mask.values, painting.call, const Palette stencil, stencil_of(options.classes));
  painting.op.background = word_of(options.background);
  return paint_in_colours(std::move(painting), PaintImage::Paint::cut_out, stencil);
}

}  // namespace vkc

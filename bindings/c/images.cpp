// The half of vkc/c/heads.h that takes or gives pictures.
#include "building.h"
#include "conversions.h"
#include "vkc/c/heads.h"

using namespace vkc;
using namespace vkc::c;

namespace {

TensorLayout layout_from(vkc_layout layout) {
  static constexpr std::array layouts = {TensorLayout::nchw, TensorLayout::nhwc};
  return pick(layouts, layout, "layout");
}

ImageToTensorOptions conversion_from(vkc_builder& b, const vkc_image_to_tensor_options& given) {
  using enum ColourChannels;
  static constexpr std::array fits = {Fit::stretch, Fit::letterbox, Fit::letterbox, Fit::centre_crop};
  static constexpr std::array<std::pair<ColourChannels, int>, 4> kinds = {
      {{rgb, 3}, {bgr, 3}, {rgba, 4}, {grey, 1}}};
  const auto [channels, count] = pick(kinds, given.channels, "channels");
  ImageToTensorOptions options = {
      .width = given.width,
      .height = given.height,
      .crop_is_relative = given.crop_is_relative != 0,
      .rotation = b.operand_or(given.rotation, "rotation", 0),
      .flip = b.operand_or(given.flip, "flip", 0),
      .fit = pick(fits, given.fit, "fit"),
      .anchor = given.fit == VKC_FIT_LETTERBOX_TOP_LEFT ? Anchor::top_left : Anchor::centre,
      .antialias = given.antialias != 0,
      .channels = channels,
      .linear = given.linear != 0,
      .mean = vector_from(given.mean, count, "mean"),
      .pad = vector_from(given.pad, count, "pad"),
      .layout = layout_from(given.layout)};
  if (given.crop != nullptr) options.crop = b.value(given.crop, "crop");
  if (given.scale != 0) options.scale = given.scale;
  if (std::ranges::count(given.stddev, 0.0) < 4) options.stddev = vector_from(given.stddev, count, "stddev");
  return options;
}

Mask mask_from(vkc_builder& b, const vkc_value* mask, const vkc_mask_options& given) {
  Mask found = {.values = b.value(mask, "mask"), .layout = layout_from(given.layout)};
  if (given.threshold != nullptr) found.threshold = b.operand(given.threshold, "threshold");
  return found;
}

Colour colour_from(uint32_t rgba) {
  const auto byte = [&](int shift) { return static_cast<uint8_t>(rgba >> shift); };
  return {byte(24), byte(16), byte(8), byte(0)};
}

Palette palette_from(const vkc_mask_options& given) {
  Palette colours;
  for (const uint32_t rgba : list(given.colours, given.colour_count, "colours"))
    colours.push_back(colour_from(rgba));
  return colours;
}

}  // namespace

vkc_value* vkc_image_to_tensor(vkc_builder* builder, vkc_value* image,
                               const vkc_image_to_tensor_options* options, vkc_mapping** mapping) {
  const auto body = [&](vkc_builder& b) {
    const ImageTensor made =
        image_to_tensor(b.value(image, "image"), conversion_from(b, read_struct(options, "options")));
    if (mapping != nullptr) *mapping = b.keep(made.mapping);
    return made.tensor;
  };
  return build_value(__func__, builder, body, further(mapping));
}

vkc_value* vkc_resize_to_source(vkc_builder* builder, vkc_value* x, vkc_mapping* mapping) {
  return build_value(__func__, builder,
                     [&](vkc_builder& b) { return resize_to_source(b.value(x, "x"), b.mapping(mapping)); });
}

vkc_value* vkc_points_to_source(vkc_builder* builder, vkc_value* points, vkc_mapping* mapping) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return points_to_source(b.value(points, "points"), b.mapping(mapping));
  });
}

vkc_value* vkc_boxes_to_source(vkc_builder* builder, vkc_value* boxes, vkc_mapping* mapping) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return boxes_to_source(b.value(boxes, "boxes"), b.mapping(mapping));
  });
}

vkc_value* vkc_to_image(vkc_builder* builder, vkc_value* x, vkc_mapping* mapping,
                        const vkc_to_image_options* options) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const vkc_to_image_options given = read_options(options);
    return to_image(b.value(x, "x"),
                    {.format = format_from(given.format),
                     .scale = or_default(given.scale, 1),
                     .bias = given.bias,
                     .bgr = given.bgr != 0,
                     .linear = given.linear != 0,
                     .layout = layout_from(given.layout),
                     .mapping = mapping != nullptr ? std::optional(b.mapping(mapping)) : std::nullopt});
  });
}

vkc_value* vkc_mask_image(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                          const vkc_mask_options* options) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const vkc_mask_options given = read_options(options);
    return mask_image(mask_from(b, mask, given), b.mapping(mapping),
                      given.as_floats != 0 ? PixelFormat::r32f : PixelFormat::r8);
  });
}

vkc_value* vkc_palette(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                       const vkc_mask_options* options) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const vkc_mask_options given = read_options(options);
    const Mask found = mask_from(b, mask, given);
    return mapping != nullptr ? palette(found, b.mapping(mapping), palette_from(given))
                              : palette(found, palette_from(given));
  });
}

vkc_value* vkc_overlay(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                       const vkc_mask_options* options) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const vkc_mask_options given = read_options(options);
    return overlay(mask_from(b, mask, given), b.mapping(mapping),
                   {palette_from(given), b.operand_or(given.opacity, "opacity", OverlayOptions().opacity)});
  });
}

vkc_value* vkc_cut_out(vkc_builder* builder, vkc_value* mask, vkc_mapping* mapping,
                       const vkc_mask_options* options) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const vkc_mask_options given = read_options(options);
    return cut_out(mask_from(b, mask, given), b.mapping(mapping),
                   {vector_from(given.classes, given.class_count, "classes"), colour_from(given.background)});
  });
}

vkc_value* vkc_smooth_over_time(vkc_builder* builder, vkc_value* current, const char* state,
                                vkc_value* memory, vkc_value* motion) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    SmoothingOptions options = {.memory = b.operand(memory, "memory")};
    if (motion != nullptr) options.motion = b.value(motion, "motion");
    return smooth_over_time(b.value(current, "current"), std::string(text(state, "state")), options);
  });
}

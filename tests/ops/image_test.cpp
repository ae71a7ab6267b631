#include <cmath>

#include "cases.h"
#include "vkc/functions.h"
#include "vkc/functions/image.h"

namespace vkc {
namespace {

using Options = ImageToTensorOptions;
constexpr Fill bytes = {u8, 0, 255};

/// A gain of 1/255 keeps the rounding of coordinates within the tolerance of dark pixels.
Options in_fractions(Options options) {
  options.scale = 1.0 / 255;
  return options;
}

Value scalar(Example& e, DType dtype, double value) { return e.input(tensor_of(dtype, {}, {value})); }

/// Inside; partly and wholly outside; thin; empty; turned round; not finite; huge.
Value awkward_boxes(Example& e) {
  const Floats edges = {2.25, 1.5, 20.75, 15, -6, -3.5, 12,       40, 50,   50,   60,  70,
                        3,    2,   3.25,  17, 4,  4,    4,        9,  15,   9,    3,   2,
                        NAN,  0,   5,     5,  0,  0,    HUGE_VAL, 5,  -9e3, -8e3, 9e3, 8e3};
  return e.input(tensor_of(f32, {9, 4}, edges));
}

void add_sampling(Cases& cases, const std::string& name, const Shape& image, const Options& options) {
  cases.add(name,
            [=](Example& e) { return image_to_tensor(e.input(image, bytes), in_fractions(options)).tensor; });
}

/// A turned, flipped and letterboxed crop, whose scales are powers of two so that floats are exact.
ImageMapping mapping_of(Example& e) {
  const Options options = {.width = 8,
                           .height = 8,
                           .crop = e.input(tensor_of(f32, {4}, {3, 2, 19, 10})),
                           .rotation = scalar(e, i32, 90),
                           .flip = 1,
                           .fit = Fit::letterbox};
  return image_to_tensor(e.input({13, 21, 4}, bytes), options).mapping;
}

using Paint = std::function<Value(Example&, const ImageMapping&)>;

void add_painting(Cases& cases, const std::string& name, const Paint& paint) {
  cases.add(name, [=](Example& e) { return paint(e, mapping_of(e)); });
}

}  // namespace

void add_sample_image_cases(Cases& cases) {
  add_sampling(cases, "enlarged", {5, 7, 4}, {.width = 19, .height = 11, .channels = ColourChannels::rgba});
  add_sampling(cases, "one pixel", {1, 1, 4},
               {.width = 3, .height = 2, .antialias = true, .layout = TensorLayout::nhwc});
  add_sampling(
      cases, "linear grey", {31, 17, 4},
      {.width = 6, .height = 5, .fit = Fit::centre_crop, .channels = ColourChannels::grey, .linear = true});
  add_sampling(cases, "more pixels under one than a loop may visit", {290, 301, 4},
               {.width = 1, .height = 1, .antialias = true});
  cases.add("into a convolution", [](Example& e) {
    const Options options = {
        .width = 9, .height = 7, .antialias = true, .mean = {100, 110, 120}, .stddev = {50, 60, 70}};
    return e.conv(image_to_tensor(e.input({40, 33, 4}, bytes), options).tensor, 5, 3);
  });
  for (const int turns : {0, 1, 2, -1}) {
    for (const bool flips : {false, true}) {
      cases.add(fmt::format("awkward boxes, {} turns, flip {}", turns, flips), [=](Example& e) {
        const auto [tensor, mapping] = image_to_tensor(
            e.input({18, 23, 4}, bytes), in_fractions({.width = 8,
                                                       .height = 6,
                                                       .crop = awkward_boxes(e),
                                                       .rotation = scalar(e, f32, 90 * turns),
                                                       .flip = scalar(e, boolean, flips ? 1 : 0),
                                                       .fit = flips ? Fit::letterbox : Fit::centre_crop,
                                                       .antialias = flips,
                                                       .channels = ColourChannels::bgr,
                                                       .pad = {114, 20, 30}}));
        e.output(mapping.matrix);
        e.output(mapping.region);
        return tensor;
      });
    }
  }
  cases.add("a rotation that is NaN, from the middle of a tensor", [](Example& e) {
    const Value rotation = e.slice(e.input(tensor_of(f32, {2}, {90, NAN})), 0, 1, 1);
    return image_to_tensor(e.input({4, 4, 4}, bytes), {.width = 4, .height = 4, .rotation = rotation}).tensor;
  });
}

void add_paint_image_cases(Cases& cases) {
  constexpr Fill whole = {f32, -9, 9, true};
  add_painting(cases, "channels", [](Example& e, auto& map) {
    return resize_to_source(e.input({1, 6, 3, 5}), map);
  });
  add_painting(cases, "packed channels", [](Example& e, auto& map) {
    return resize_to_source(e.conv(e.input({1, 2, 8, 8}), 5), map);
  });
  add_painting(cases, "classes", [](Example& e, auto& map) {
    return resize_to_source(e.input({16, 16}, {i64, -3, 300}), map);
  });
  add_painting(cases, "ranked, as bytes", [=](Example& e, auto& map) {
    return mask_image({e.input({1, 7, 4, 4}, whole)}, map);
  });
  add_painting(cases, "a matte as floats", [](Example& e, auto& map) {
    return mask_image({e.input({1, 5, 3})}, map, PixelFormat::r32f);
  });
  add_painting(cases, "an overlay of scores that come last", [=](Example& e, auto& map) {
    return overlay({.values = e.input({1, 4, 4, 5}, whole), .layout = TensorLayout::nhwc}, map,
                   {.opacity = scalar(e, f32, 0.25)});
  });
  add_painting(cases, "a thresholded cut-out", [=](Example& e, auto& map) {
    return cut_out({e.input({4, 4}, whole), scalar(e, f32, 0.3)}, map);
  });
  add_painting(cases, "a matte cut out over a colour", [](Example& e, auto& map) {
    return cut_out({e.input({4, 4}, {f32, -0.5, 1.5})}, map, {.background = {10, 200, 30}});
  });
  add_painting(cases, "halves", [](Example& e, auto& map) {
    return to_image(e.input({1, 3, 4, 4}), {.format = PixelFormat::rgba16f, .bgr = true, .mapping = map});
  });
  cases.add("classes past both ends of a palette", [](Example& e) {
    return palette({e.input({5, 7}, {i32, -2, 9})}, {{1, 2, 3, 4}, {5, 6, 7}, {250, 251, 252}});
  });
  cases.add("NaN and infinities as sRGB", [](Example& e) {
    return to_image(e.input_with_specials({1, 4, 5, 7}), {.scale = 200, .bias = 100, .linear = true});
  });
}

}  // namespace vkc

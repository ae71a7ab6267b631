#include "hostile_cases.h"

#include <bit>
#include <cmath>

#include "gpu/context.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "support/example.h"
#include "vkc/functions.h"
#include "vkc/heads.h"

namespace vkc {
namespace {

/// Small numbers are among them, so that a bad coordinate meets good ones and lands just past an end.
std::vector<uint32_t> hostile_words(DType dtype) {
  std::vector<uint32_t> words;
  if (is_float(dtype)) {
    for (const float value :
         {NAN, INFINITY, 3e38F, 0x1p31F, 0x1p32F, 9e6F, 1e-40F, 0.F, 0.5F, 1.F, 1.1F, 4.F, 7.F})
      words.insert(words.end(), {std::bit_cast<uint32_t>(value), std::bit_cast<uint32_t>(-value)});
  } else {
    for (const uint32_t value :
         {1U << 31, (1U << 31) - 1, 1U << 30, 0x55555556U, 65'536U, 0U, 1U, 3U, 4U, 5U, 6U, 60U})
      words.insert(words.end(), {value, -value});
  }
  return words;
}

Value floats(Builder& b, const char* name, const Dims& dims) { return b.input(name, f32, dims); }
Value ints(Builder& b, const char* name, const Dims& dims) { return b.input(name, i32, dims); }
Value table(Builder& b) { return ints(b, "x", {3, 5, 4}); }
Value planes(Builder& b) { return floats(b, "x", {2, 3, 4, 5}); }

ImageTensor crops_of(Builder& b, const Dims& boxes, bool antialias) {
  const Value image = b.input({.name = "image", .type = {u8, {5, 7, 4}}, .is_image = true});
  return image_to_tensor(image, {.width = 4,
                                 .height = 3,
                                 .crop = floats(b, "crop", boxes),
                                 .rotation = floats(b, "rotation", {}),
                                 .flip = floats(b, "flip", {}),
                                 .fit = antialias ? Fit::centre_crop : Fit::letterbox,
                                 .antialias = antialias});
}

ImageMapping any_mapping(Builder& b) {
  const Value image = b.input({.name = "image", .type = {u8, {5, 7, 4}}, .is_image = true});
  return {image, floats(b, "matrix", {1, 2, 3}), b.constant(tensor_of(f32, {1, 4}, {0, 0, 7, 5})), 4, 3};
}

Values sampled(Builder& b, const GridSampleOptions& options) {
  return {grid_sample(planes(b), floats(b, "grid", {2, 4, 4, 2}), options)};
}

const HostileCase all_cases[] = {
    {"Gather", [](Builder& b) -> Values { return {take(table(b), ints(b, "at", {16}), 1)}; }, true},
    {"Gather by unsigned indices",
     [](Builder& b) -> Values { return {take(table(b), b.input("at", u32, {16}), 0)}; }, true},
    {"GatherElements",
     [](Builder& b) -> Values {
       return {take_along_axis(table(b), ints(b, "at", {3, 7, 4}), 1)};
     },
     true},
    {"GatherND",
     [](Builder& b) -> Values {
       return {gather(table(b), ints(b, "at", {16, 2}))};
     },
     false},
    {"ScatterElements",
     [](Builder& b) -> Values {
       return {put_along_axis(table(b), ints(b, "at", {3, 2, 4}), ints(b, "new", {3, 2, 4}), 1)};
     },
     true},
    {"ScatterND",
     [](Builder& b) -> Values {
       return {scatter(table(b), ints(b, "at", {24, 2}), ints(b, "new", {24, 4}), ScatterMode::sum)};
     },
     true},
    {"MaxUnpool",
     [](Builder& b) -> Values {
       return {max_unpool(ints(b, "x", {1, 2, 3, 4}), ints(b, "at", {1, 2, 3, 4}), {1, 1, 6, 10})};
     },
     true},
    {"GridSample with zeros", [](Builder& b) { return sampled(b, {}); }},
    {"GridSample reflected",
     [](Builder& b) {
       return sampled(b, {Interpolation::nearest, SamplePadding::reflection});
     }},
    {"GridSample at the border",
     [](Builder& b) {
       return sampled(b, {Interpolation::nearest, SamplePadding::border, true});
     }},
    {"RoiAlign",
     [](Builder& b) -> Values {
       return {roi_align(planes(b), floats(b, "boxes", {24, 4}), ints(b, "at", {24}), 2, 2)};
     }},
    {"crops of an image",
     [](Builder& b) -> Values {
       return {crops_of(b, {24, 4}, false).tensor};
     }},
    {"antialiased crops",
     [](Builder& b) -> Values {
       return {crops_of(b, {24, 4}, true).tensor};
     }},
    {"a palette of classes",
     [](Builder& b) -> Values {
       return {palette({ints(b, "x", {6, 6})}, Palette(3))};
     },
     true},
    {"a matte over its source",
     [](Builder& b) -> Values {
       return {overlay({floats(b, "x", {3, 4})}, any_mapping(b))};
     }},
    {"TopK",
     [](Builder& b) -> Values {
       const Value x = floats(b, "x", {3, 90});
       return {top_k(x, 2, 1).indices, top_k(x, 90, 1).indices};
     },
     true},
    {"NonMaxSuppression",
     [](Builder& b) -> Values {
       return {non_max_suppression(
           floats(b, "boxes", {1, 12, 4}), floats(b, "scores", {1, 2, 12}),
           {.iou_threshold = floats(b, "iou", {}), .max_per_class = ints(b, "most", {})})};
     }},
    {"detection",
     [](Builder& b) -> Values {
       const DetectOptions options = {floats(b, "least", {}), floats(b, "iou", {}), 5};
       return {detect({floats(b, "boxes", {70, 4}), floats(b, "scores", {70, 2})}, options).boxes};
     }},
    {"NonZero", [](Builder& b) -> Values { return {nonzero(ints(b, "x", {9}))}; }, true},
    {"a count",
     [](Builder& b) -> Values {
       const Value counted = arange(b, counted_size(ints(b, "count", {}), 5));
       return {concat({counted, counted}, 0)};
     },
     true},
    {"sequence lengths",
     [](Builder& b) -> Values {
       const Value lengths = ints(b, "lengths", {3}), x = floats(b, "x", {3, 3, 2});
       const RecurrentWeights weights = {floats(b, "w", {1, 2, 2}), floats(b, "r", {1, 2, 2})};
       return {rnn(x, weights, {.lengths = lengths}).output, reverse_sequences(x, lengths)};
     }},
};

}  // namespace

Graph HostileCase::graph() const {
  Builder builder;
  int count = 0;
  for (const Value& output : build(builder)) builder.output(std::to_string(count++), output);
  return ModelAccess::graph(must(compile(builder)));
}

Plan HostileCase::plan(const Device& device, bool guards) const {
  const DeviceTraits& traits = GpuContext::of(device)->adapter().traits;
  Tuning tuning = default_tuning(traits.family);
  tuning.planes = tuning.weights = Storage::buffer;
  return must(lower(graph(), {traits, tuning, guards}));
}

std::span<const HostileCase> hostile_cases() { return all_cases; }

void fill_with_hostile_words(std::span<uint32_t> words, DType dtype, std::mt19937& random) {
  const std::vector<uint32_t> choices = hostile_words(dtype);
  for (uint32_t& word : words) word = choices[random() % choices.size()];
}

}  // namespace vkc

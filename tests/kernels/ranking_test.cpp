// ArgMax and ArgMin of class scores: straight from a resize, and down the columns of unpacked logits.
#include <doctest/doctest.h>

#include "images/sessions.h"
#include "kernel_checks.h"
#include "passes/passes.h"

namespace vkc {
namespace {

constexpr int64_t class_total = 21;
ResizeOptions cubic_filter() { return {.interpolation = Interpolation::cubic}; }

Value small_scores(Example& e) { return e.input({1, class_total, 5, 4}); }
Value enlarged(const Value& x, int64_t side, const ResizeOptions& options = {}) {
  return resize(x, {-2, -1}, {side, side}, options);
}
ResizeOptions past_the_edges(Interpolation interpolation) {
  return {.interpolation = interpolation,
          .coordinates = ResizeCoordinates::tf_crop_and_resize,
          .region = {-0.21, 0.13, 0.9, 1.33},
          .extrapolation = 7};
}

/// Each ranks at least `side` squared pixels of `class_total` scores.
struct RankedResize {
  const char* name;
  Value (*build)(Example& e, int64_t side);
};

constexpr auto ranked_resizes = std::to_array<RankedResize>({
    {"bilinear", [](Example& e, int64_t side) { return argmax(enlarged(small_scores(e), side), 1); }},
    {"nearest, with ties",
     [](Example& e, int64_t side) {
       const Value ties = e.input({2, class_total, 5, 4}, {f32, -3, 3, true});
       return argmin(enlarged(ties, side, {Interpolation::nearest}), 1, {.last_of_ties = true});
     }},
    {"NaN and infinities",
     [](Example& e, int64_t side) {
       const Value scores = e.input_with_specials({1, class_total, 7, 4});
       return argmax(enlarged(scores, side, {.coordinates = ResizeCoordinates::align_corners}), 1);
     }},
    {"no batch axis",
     [](Example& e, int64_t side) {
       return argmax(enlarged(e.input({class_total, 5, 4}), side), 0);
     }},
    {"a signal",
     [](Example& e, int64_t side) {
       return argmax(resize(e.input({2, class_total, 5}), {2}, {side * side}), 1);
     }},
    {"a batch of volumes",
     [](Example& e, int64_t side) {
       return argmax(resize(e.input({2, class_total, 2, 3, 4}), {2, 3, 4}, {5, side, side}), 1);
     }},
    {"every axis of rank six",
     [](Example& e, int64_t side) {
       return argmax(resize(e.input({1, 2, 9, 2, 3, 2}), {1, 2, 3, 4, 5}, {3, 8, 3, side, side}), 2);
     }},
    {"cubic",
     [](Example& e, int64_t side) { return argmax(enlarged(small_scores(e), side, cubic_filter()), 1); }},
    {"antialiased along one axis",
     [](Example& e, int64_t side) {
       return argmax(resize(e.input({1, class_total, 23, 4}), {2, 3}, {3, side * side}, {.antialias = true}),
                     1);
     }},
    {"extrapolating",
     [](Example& e, int64_t side) {
       return argmax(enlarged(small_scores(e), side, past_the_edges(Interpolation::linear)), 1,
                     {.last_of_ties = true});
     }},
    {"extrapolating integers",
     [](Example& e, int64_t side) {
       const Value scores = e.input({1, class_total, 5, 4}, {u8, 0, 9});
       return argmax(enlarged(scores, side, past_the_edges(Interpolation::nearest)), 1,
                     {.last_of_ties = true});
     }},
    {"NHWC",
     [](Example& e, int64_t side) {
       return argmin(resize(e.input({1, 5, 4, class_total}), {1, 2}, {side, side}), 3);
     }},
    {"a softmax, a transpose and a reshape between",
     [](Example& e, int64_t side) {
       const Value rows = transpose(enlarged(e.conv(e.input({1, 3, 5, 4}), class_total), side), {0, 2, 3, 1});
       return argmax(softmax(reshape(rows, {side * side, class_total}), 1), 1);
     }},
    {"halves that are widened",
     [](Example& e, int64_t side) {
       const Value scores = e.input({1, class_total, 5, 4}, {f16});
       return argmax(cast(enlarged(scores, side, {Interpolation::nearest}), f32), 1);
     }},
    {"two rankings",
     [](Example& e, int64_t side) {
       const Value scores = enlarged(small_scores(e), side);
       e.output(argmin(log_softmax(scores, 1), 1));
       return argmax(scores, 1);
     }},
    {"a palette",
     [](Example& e, int64_t side) { return palette({softmax(enlarged(small_scores(e), side), 1)}); }},
});

TEST_CASE("scores that are resized and then only ranked are never stored") {
  for (const RankedResize& row : ranked_resizes) {
    INFO(std::string(row.name));
    Example small;
    small.output(row.build(small, 13));
    check_on_vulkan(must(optimize(small.graph())), small.inputs(), run_on_cpu(small.graph(), small.inputs()));

    constexpr int64_t side = 512;
    Example large;
    large.output(row.build(large, side));
    // Room for a map of classes and one of colours, and not for three of the planes of scores.
    CHECK(must(lower(must(optimize(large.graph())), {})).arena_bytes < 3 * side * side * 4);
  }
}

TEST_CASE("what lies between a resize and a ranking is kept if it can change the winner") {
  const auto check = [](Value (*rank)(const Value&)) {
    Example e;
    e.output(rank(enlarged(e.input({1, 3, 2, 2}, {f32, -900, 900}), 5)));
    CHECK(mismatch(run_on_cpu(must(optimize(e.graph())), e.inputs())[0],
                   run_on_cpu(e.graph(), e.inputs())[0]) == "");
  };
  check([](const Value& x) { return argmin(softmax(x, 1), 1); });
  check([](const Value& x) { return argmax(softmax(x, 2), 1); });
  check([](const Value& x) { return argmax(reshape(x, {1, 5, 3, 5}), 2); });
  check([](const Value& x) { return argmax(cast(x, boolean), 1); });
}

TEST_CASE("past a softmax, the highest score wins even where the probabilities would round to a tie") {
  Example e;
  const Value scores = e.input({1, 3, 2, 2}, {f32, -1e-9, 1e-9});
  e.output(argmax(softmax(enlarged(scores, 5), 1), 1));
  e.output(argmax(enlarged(scores, 5), 1));
  const Tensors classes = run_on_cpu(must(optimize(e.graph())), e.inputs());
  CHECK(mismatch(classes[0], classes[1]) == "");
}

TEST_CASE("resized scores that have another reader are ranked as they are stored") {
  Example e;
  const Value scores = enlarged(small_scores(e), 13);
  e.output(scores);
  e.output(argmax(scores, 1));
  check_on_vulkan(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
}

TEST_CASE("heads at the source's size store no scores of that size") {
  using Head = Value (*)(const Value& scores, const ImageMapping& mapping);
  const std::initializer_list<std::pair<const char*, Head>> heads = {
      {"an overlay of resized scores",
       [](const Value& scores, const ImageMapping& mapping) {
         return overlay({enlarged(scores, 48, cubic_filter())}, mapping);
       }},
      {"a mask of resized NHWC scores",
       [](const Value& scores, const ImageMapping& mapping) {
         const Value large = resize(transpose(scores, {0, 2, 3, 1}), {1, 2}, {48, 48});
         return mask_image({.values = large, .layout = TensorLayout::nhwc}, mapping);
       }},
      {"a mask of scores that were resized without a batch axis",
       [](const Value& scores, const ImageMapping& mapping) {
         const Value large = enlarged(squeeze(scores, {0}), 48, past_the_edges(Interpolation::linear));
         return mask_image({unsqueeze(large, {0})}, mapping);
       }},
      {"the last of the lowest",
       [](const Value& scores, const ImageMapping& mapping) {
         return argmin(resize_to_source(scores, mapping), 1, {.last_of_ties = true});
       }},
      {"a softmax without the batch axis",
       [](const Value& scores, const ImageMapping& mapping) {
         return argmax(softmax(squeeze(resize_to_source(scores, mapping), {0}), 0), 0);
       }},
      {"a palette", [](const Value& scores,
                       const ImageMapping& mapping) { return palette({resize_to_source(scores, mapping)}); }},
  };
  for (const auto& row : heads) {
    INFO(std::string(row.first));
    Builder builder;
    const ImageMapping mapping =
        image_to_tensor(builder.image_input("photo"), {.width = 4, .height = 4, .fit = Fit::centre_crop})
            .mapping;
    builder.output("result", row.second(builder.input("scores", f32, {1, class_total, 4, 4}), mapping));
    const Model model = must(compile(builder));
    Sessions sessions(model);
    sessions.set("photo", noise({40, 50, 4}));
    sessions.set("scores", noise({1, class_total, 4, 4}, {}));
    sessions.run();
    sessions.output("result");
    CHECK(sessions.plan().arena_bytes < 4 * 40 * 50 * 4);
  }
}

TEST_CASE("unpacked logits are ranked down their columns wherever the rows start within a texel") {
  for (const int64_t inner : {260, 261, 262, 263}) {
    INFO(inner);
    Example e;
    const ArgOptions options = {.last_of_ties = inner % 2 == 1};
    const Value logits =
        inner == 263 ? e.input_with_specials({4, 7, inner}) : e.input({4, 7, inner}, {f32, -3, 3, true});
    e.output(argmax(e.slice(logits, 0, 1, 3), 1, options));
    for (const Storage storage : {Storage::texel_buffer, Storage::buffer}) {
      const Plan plan = must(lower(e.graph(), {.tuning = {.planes = storage, .busy_invocations = 64}}));
      CHECK(dispatches_of(plan, storage == Storage::buffer ? "arg_reduce_columns" : "arg_reduce_texels") ==
            1);
    }
    check_on_vulkan(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
  }
}

}  // namespace
}  // namespace vkc

#include <doctest/doctest.h>

#include "concat/concat.h"
#include "gpu/context.h"
#include "kernel_checks.h"
#include "lower/tuning_variants.h"
#include "model/model_access.h"
#include "model/vulkan_session.h"
#include "session/engine.h"
#include "support/compare.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

using S = ScalarOp;

struct Outcome {
  Tensor output;
  Plan plan;
};

Outcome run_in_fp16(const Example& e, const Tuning& tuning, const Device& device = validated_device()) {
  const Model model = ModelAccess::create(e.graph());
  Session session = must(create_session_with(model, device, {Precision::fp16}, PlanChoices{tuning}));
  for (size_t i = 0; i < e.inputs().size(); ++i)
    must(session.set_input(model.inputs()[i].name, e.inputs()[i]));
  must(session.run());
  return {must(session.output(model.outputs()[0].name)), *SessionAccess::engine(session).plan()};
}

/// Halves have eleven bits, so a few layers of them are off by about a thousandth, and floats by far less.
void check_rounded(const Example& e, const Outcome& outcome) {
  const double error = relative_error(outcome.output, run_on_cpu(e.graph(), e.inputs())[0]);
  CHECK(error > 2e-5);
  CHECK(error < 5e-3);
}

TEST_CASE("fp16 rounds a network by about a thousandth, in every storage and kind of kernel") {
  Example e;
  e.output(small_network(e));
  const std::array tunings = {
      Tuning{.planes = Storage::image, .weights = Storage::uniform, .winograd_channels = 4},
      Tuning{.planes = Storage::texel_buffer, .weights = Storage::texel_buffer, .separable_slices = 8},
      default_tuning(GpuFamily::adreno), default_tuning(GpuFamily::mali)};
  for (const Tuning& tuning : tunings) check_rounded(e, run_in_fp16(e, tuning));
}

TEST_CASE("the phones' largest tiles are right in fp16, with its arithmetic and without") {
  Example e;
  const Value features = e.relu(e.conv(e.input({1, 3, 21, 19}), 10, 3));
  const Value pooled = max_pool(e.conv(features, 12), {2, 2});
  const Value doubled = conv_transpose(e.conv(pooled, 8), e.constant({8, 6, 2, 2}));
  e.output(e.conv(resize(doubled, {2, 3}, {23, 25}), 5));
  for (const GpuFamily family : {GpuFamily::adreno, GpuFamily::mali}) {
    for (const bool half_arithmetic : {true, false}) {
      Tuning tuning = default_tuning(family);
      tuning.busy_invocations = 1;
      tuning.half_arithmetic = half_arithmetic;
      check_rounded(e, run_in_fp16(e, tuning));
    }
  }
}

TEST_CASE("a feature map is rounded to the nearest half, though the driver may truncate") {
  Example e;
  e.output(e.node(op::Conv{}, {e.input({1, 4, 3, 3}, {f32, 1.0007, 1.0008}),
                               e.constant({4, 4, 1, 1}, {f32, 0.25, 0.25}), e.constant({4}, {f32, 0, 0})}));
  for (const Storage planes : {Storage::buffer, Storage::image})
    CHECK(to_doubles(run_in_fp16(e, {.planes = planes}).output) == Floats(36, 1 + 1.0 / 1024));
}

TEST_CASE("every variant that the tuner tries on a GPU is right") {
  Example e;
  e.output(e.conv(e.conv(e.input({1, 36, 9, 11}), 36, 3, 36), 18, 3));
  for (const Tuning& tuning : tuning_variants({})) check_rounded(e, run_in_fp16(e, tuning));
}

TEST_CASE("fp16 arithmetic is used between halves, where the device has it") {
  Example e;
  e.output(small_network(e));
  const Outcome outcome = run_in_fp16(e, {.half_arithmetic = true, .conv_depth = 2, .separable_slices = 8});
  check_rounded(e, outcome);
  std::vector<bool> in_halves;
  for (const Dispatch& dispatch : outcome.plan.dispatches) {
    if (dispatch.flops > 0) in_halves.push_back(dispatch.kernel->extra == Kernel::Extra::fp16_arithmetic);
  }
  const bool can = GpuContext::of(validated_device())->adapter().traits.fp16_arithmetic;
  CHECK(in_halves == std::vector{can, can, can, can, false});
}

// The validation layer of Debian 12 is older than the extension, so this has a device without it.
TEST_CASE("cooperative matrices give the same, on a driver that has them" * doctest::skip()) {
  const Device device = must(Device::create());
  REQUIRE(GpuContext::of(device)->adapter().traits.matrix_side > 0);
  Example e;
  e.output(small_network(e));
  for (const Tuning& tuning :
       {Tuning{.matrix_depth = 1}, Tuning{.group_size = 128, .matrix_depth = 1, .matrix_columns = 3}}) {
    const Outcome outcome = run_in_fp16(e, tuning, device);
    check_rounded(e, outcome);
    CHECK(dispatches_of(outcome.plan, "conv_matrices") == 4);
  }
}

TEST_CASE("fp16 leaves alone what needs range or exactness") {
  struct Row {
    const char* name;
    Value (*build)(Example&);
  };
  const auto rows = std::to_array<Row>({
      {"values that only pass through",
       [](Example& e) {
         return e.relu(e.input({1, 4, 5, 5}, {.low = 0, .high = 1e6}));
       }},
      {"a convolution of integers",
       [](Example& e) {
         return e.node(op::Map{S::cast, i32},
                       {e.node(op::Conv{}, {e.input({1, 8, 4, 4}, {f32, 0, 4000, true}),
                                            e.constant({4, 8, 3, 3}, {f32, 0, 30, true}),
                                            e.constant({4}, {f32, 0, 0})})});
       }},
      {"results that are cut from a feature map",
       [](Example& e) {
         const Value both =
             e.map(S::add, {e.input({1, 8, 3, 3}), e.input({1, 8, 1, 1}, {.low = 1e5, .high = 2e5})});
         const Value results = e.slice(both, 1, 4, 4);
         e.output(results);
         return e.conv(e.slice(both, 1, 0, 4), 4);
       }},
      {"integers that are also joined to a feature map",
       [](Example& e) {
         const Value sums =
             e.node(op::Conv{}, {e.input({1, 4, 3, 3}, {f32, 0, 255, true}),
                                 e.constant({4, 4, 1, 1}, {f32, 0, 30, true}), e.constant({4}, {f32, 0, 0})});
         e.output(e.node(op::Map{S::cast, i32}, {e.map(S::add, {e.number(1, sums), sums})}));
         return e.map(S::add,
                      {e.conv(sums, 4), e.conv(e.node(op::Concat{1}, {sums, e.input({1, 4, 3, 3})}), 4)});
       }},
      {"the mean of an input that a layer also reads",
       [](Example& e) {
         const Value x = e.input({1, 4, 3, 3}, {.low = 999.9, .high = 1000.1});
         Value layer = e.conv(x, 4);
         const Value mean = e.node(op::Reduce{op::Reduce::Kind::mean, {2, 3}}, {x});
         e.output(e.map(S::sub, {mean, e.number(999, x)}));
         return layer;
       }},
      {"weights past the range of halves",
       [](Example& e) {
         return e.node(op::Conv{}, {e.input({1, 4, 3, 3}, {f32, 0, 9, true}),
                                    e.constant({4, 4, 1, 1}, {f32, 0, 1e6}), e.constant({4})});
       }},
  });
  for (const Row& row : rows) {
    INFO(std::string(row.name));
    Example e;
    e.output(row.build(e));
    CHECK(mismatch(run_in_fp16(e, {.half_arithmetic = true}).output, run_on_cpu(e.graph(), e.inputs())[0]) ==
          "");
  }
}

TEST_CASE("Winograd's transform in fp16 takes whatever halves hold") {
  Example e;
  e.output(e.conv(e.input({1, 4, 8, 8}, {.low = 20000, .high = 60000}), 4, 3));
  for (const bool by_rows : {false, true})
    check_rounded(e, run_in_fp16(e, {.winograd_channels = 4, .winograd_by_rows = by_rows}));
}

TEST_CASE("sums that a quotient brings back into range are not made in halves") {
  Example e;
  const Value large = e.node(op::Conv{}, {e.input({1, 8, 3, 3}, {.low = 1e4, .high = 2e4}),
                                          e.constant({4, 8, 1, 1}, {.low = 1, .high = 2}), e.constant({4})});
  e.output(e.conv(e.map(S::div, {large, e.number(1e5, large)}), 4));
  check_rounded(e, run_in_fp16(e, {.half_arithmetic = true}));
}

TEST_CASE("the squares of a normalisation between layers do not overflow in fp16") {
  Example e;
  const Value x = e.conv(e.input({1, 4, 6, 6}, {.low = -3000, .high = 3000}), 8);
  const Value variance = e.node(op::Reduce{op::Reduce::Kind::mean, {2, 3}}, {e.map(S::mul, {x, x})});
  e.output(e.conv(e.map(S::div, {x, e.map(S::sqrt, {variance})}), 4));
  check_rounded(e, run_in_fp16(e, {.half_arithmetic = true}));
}

}  // namespace
}  // namespace vkc

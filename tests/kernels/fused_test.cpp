// Kernels that stand for several nodes: each must be chosen, and must match those nodes on the CPU.
#include <doctest/doctest.h>

#include "kernel_checks.h"
#include "support/vulkan_check.h"

namespace vkc {
namespace {

using S = ScalarOp;

/// Every way of running it is right, and the plan for `tuning` has `count` dispatches of `kernel`.
void check_fused(Example& e, const Value& result, std::string_view kernel, int64_t count,
                 const Tuning& tuning = {}) {
  e.output(result);
  CHECK(dispatches_of(must(lower(e.graph(), {.tuning = tuning})), kernel) == count);
  check_on_vulkan(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()));
}

Value row_mean(Example& e, const Value& x) {
  return e.node(op::Reduce{op::Reduce::Kind::mean, {x.rank() - 1}}, {x});
}

Value layer_norm(Example& e, const Value& x, bool by_inverse) {
  const Value centred = e.map(S::sub, {x, row_mean(e, x)});
  const Value square =
      by_inverse ? e.map(S::mul, {centred, centred}) : e.map(S::pow, {centred, e.number(2, x)});
  const Value deviation = e.map(S::sqrt, {e.map(S::add, {row_mean(e, square), e.number(0.01, x)})});
  const Value standard = by_inverse ? e.map(S::mul, {centred, e.map(S::div, {e.number(1, x), deviation})})
                                    : e.map(S::div, {centred, deviation});
  const Shape row = {1, 1, x.dim(2).value()};
  return e.map(S::add, {e.map(S::mul, {standard, e.constant(row)}), e.constant(row)});
}

TEST_CASE("a layer normalisation of whole vectors is one dispatch") {
  for (const int64_t length : {4, 6, 200}) {
    Example e;
    const Value x = e.input({2, 5, length}, {.low = 100, .high = 102});
    check_fused(e, layer_norm(e, x, length == 4), "standardize", length % 4 == 0 ? 1 : 0);
  }
}

TEST_CASE("a division by another tensor's deviation is no layer normalisation") {
  Example e;
  const Value x = e.input({3, 8});
  const Value other = e.input({3, 8});
  const Value variance = e.map(S::add, {row_mean(e, e.map(S::mul, {other, other})), e.number(1, x)});
  check_fused(e, e.map(S::div, {e.map(S::sub, {x, row_mean(e, x)}), e.map(S::sqrt, {variance})}),
              "standardize", 0);
}

TEST_CASE("attention is one dispatch where its scores fit shared memory") {
  struct Row {
    int64_t queries, keys, width, value_width, fused;
  };
  for (const Row& row :
       {Row{7, 150, 8, 12, 1}, Row{1, 1, 4, 4, 1}, Row{2, 900, 4, 4, 0}, Row{3, 5, 6, 4, 0}}) {
    Example e;
    const Value queries = e.transpose(e.input({2, row.queries, 3, row.width}), {0, 2, 1, 3});
    const Value keys = e.input({2, 3, row.width, row.keys}, {.low = -9, .high = 9});
    const Value scores = e.node(op::MatMul{}, {e.map(S::mul, {e.number(3, keys), queries}), keys});
    const Value shares = e.node(op::Softmax{3}, {e.map(S::div, {scores, e.number(-2, keys)})});
    check_fused(e, e.node(op::MatMul{}, {shares, e.input({2, 3, row.keys, row.value_width})}), "attention",
                row.fused);
  }
}

TEST_CASE("a product with a constant matrix runs as a convolution, with its bias and residual") {
  for (const auto& [depth, columns] : {std::pair<int64_t, int64_t>{16, 24}, {9, 10}}) {
    Example e;
    const Value product = e.node(op::MatMul{}, {e.input({2, 37, depth}), e.constant({1, depth, columns})});
    const Value biased = e.map(S::add, {product, e.constant({1, 1, columns})});
    check_fused(e, e.map(S::add, {biased, e.input({2, 37, columns})}), "conv", 1);
  }
}

TEST_CASE("a channel shuffle stays packed") {
  Example e;
  const Value split = e.node(op::Reshape{{1, 2, 5, 12}}, {e.conv(e.input({1, 3, 3, 4}), 10)});
  const Value shuffled = e.node(op::Reshape{{1, 10, 3, 4}}, {e.transpose(split, {0, 2, 1, 3})});
  check_fused(e, e.conv(e.slice(shuffled, 1, 3, 6), 4), "unpack", 1);
}

TEST_CASE("a transpose that mixes pixels with channels is no shuffle") {
  Example e;
  const Value flat = e.node(op::Reshape{{1, 4, 4}}, {e.conv(e.input({1, 3, 2, 2}), 4)});
  check_fused(e, e.node(op::Reshape{{1, 4, 2, 2}}, {e.transpose(flat, {0, 2, 1})}), "pick_channels", 0);
}

TEST_CASE("a pointwise convolution does the depthwise one before it, and its activation") {
  for (const int64_t stride : {1, 2}) {
    Example e;
    const op::Conv depthwise = {{{stride, 1}, {1, stride}, {1, 2}, {0, 1}}, 10};
    const Value spread =
        e.node(depthwise, {e.input({2, 10, 7, 9}), e.constant({10, 1, 3, 3}), e.constant({10})});
    const Value active = stride == 1 ? spread : e.map(S::mul, {spread, e.map(S::sigmoid, {spread})});
    check_fused(e, e.relu(e.conv(active, 13)), "separable", 1, {.separable_slices = 4});
  }
}

TEST_CASE("Winograd's transform takes 3x3 convolutions of any size, unless they must be exact") {
  Example e;
  const op::Conv uneven = {{.pads_begin = {2, 0}, .pads_end = {1, 1}}};
  const Value x = e.node(uneven, {e.input({2, 8, 8, 10}), e.constant({12, 8, 3, 3}), e.constant({12})});
  e.output(e.node(op::Map{S::cast, i32}, {e.node(uneven, {e.input({1, 4, 9, 9}, {f32, -255, 255, true}),
                                                          e.constant({4, 4, 3, 3}, {f32, -127, 127, true}),
                                                          e.constant({4}, {f32, 0, 0})})}));
  check_fused(e, e.relu(x), "winograd_input", 1, {.winograd_channels = 4});
  check_with_tuning(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()),
                    {.winograd_channels = 4, .winograd_by_rows = true});
}

TEST_CASE("Winograd's transform takes a tall image in bands that share their weights and their memory") {
  Example e;
  const Value x = e.conv(e.input({2, 4, 37, 9}), 8);
  const Tuning banded = {.winograd_channels = 4, .winograd_band = 50};
  check_fused(e, e.relu(x + e.conv(x, 8, 3)), "winograd_output", 4, banded);
  check_with_tuning(e.graph(), e.inputs(), run_on_cpu(e.graph(), e.inputs()), banded);

  const Plan in_bands = must(lower(e.graph(), {.tuning = banded}));
  const Plan whole = must(lower(e.graph(), {.tuning = {.winograd_channels = 4}}));
  CHECK(in_bands.constant_bytes == whole.constant_bytes);
  CHECK(in_bands.arena_bytes < whole.arena_bytes / 2);
}

TEST_CASE("a global pool of a large plane is shared out in bands") {
  Example e;
  const Value x = e.conv(e.input({1, 3, 50, 67}), 5);
  check_fused(e, e.node(op::Reduce{op::Reduce::Kind::mean, {2, 3}}, {x}), "reduce_planes", 2);
}

}  // namespace
}  // namespace vkc

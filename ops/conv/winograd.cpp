// A 3x3 convolution as Winograd's F(2x2, 3x3): 16 multiplications for four pixels, not 36. Larger tiles would
// save more, but lose about two digits; this one rounds as well as the plain sum.
#include "conv/dense.h"
#include "conv/tiling.h"
#include "conv/weights.h"
#include "core/elements.h"
#include "gpu/push_window.h"
#include "gpu/tuning.h"
#include "shaders/winograd_input.h"
#include "shaders/winograd_output.h"

namespace vkc {
namespace {

constexpr int64_t points = 16;

std::array<float, 4> transformed(float a, float b, float c) {
  return {a, (a + b + c) / 2, (a - b + c) / 2, c};
}

/// From [outputs, inputs, 3, 3] to those of a pointwise convolution with a group for each point.
Result<Tensor> transformed_weights(std::span<const float> taps, int64_t outputs, int64_t inputs) {
  VKC_ASSIGN(Tensor tensor, Tensor::zeros(f32, {points * outputs, inputs, 1, 1}));
  const std::span<float> values = tensor.mutable_values<float>();
  // The points lie a power of two apart, so writing to all of them by turns would thrash one set of the
  // cache.
  constexpr int64_t batch = 16;
  std::array<std::array<float, batch>, points> staged = {};
  for (int64_t first = 0, pairs = std::ssize(taps) / 9; first < pairs; first += batch) {
    const int64_t count = std::min(batch, pairs - first);
    for (int64_t pair = 0; pair < count; ++pair) {
      const float* tap = &taps[(first + pair) * 9];
      const std::array rows = {transformed(tap[0], tap[1], tap[2]), transformed(tap[3], tap[4], tap[5]),
                               transformed(tap[6], tap[7], tap[8])};
      for (int64_t x = 0; x < 4; ++x) {
        const std::array<float, 4> column = transformed(rows[0][x], rows[1][x], rows[2][x]);
        for (int64_t y = 0; y < 4; ++y) staged[y * 4 + x][pair] = column[y];
      }
    }
    for (int64_t point = 0; point < points; ++point)
      std::copy_n(staged[point].begin(), count, &values[point * pairs + first]);
  }
  return tensor;
}

GpuTensor constant_of(PlanBuilder& plan, const Result<Tensor>& tensor) {
  plan.fail(tensor.status());
  return tensor ? GpuTensor{.shape = tensor->shape(), .constant = *tensor} : GpuTensor();
}

}  // namespace

bool suits_winograd(const GpuCall& call, const Window& window, int64_t groups) {
  const Shape& weights = call.input(1).shape;
  const Extent out = Extent::of(call.output().shape);
  const int64_t least = call.plan.tuning().winograd_channels;
  const int64_t tiles = div_up(out.height, 2) * div_up(out.width, 2);
  // Each transformed weight must be used often enough to repay being 16/9 as many.
  constexpr int64_t least_tiles = 16;
  const int64_t largest_per_point =
      std::max(weights[0], weights[1]) * std::max(out.images * tiles, weights[1] + 4);
  return least > 0 && groups == 1 && weights[2] == 3 && weights[3] == 3 && window.strides == Ints{1, 1} &&
         window.dilations == Ints{1, 1} && std::min(weights[0], weights[1]) >= least && weights[0] % 4 == 0 &&
         weights[1] % 4 == 0 && tiles >= least_tiles &&
         largest_per_point < call.plan.max_window_words() / 2 / points && call.input(1).constant &&
         call.input(2).constant && !call.output().must_be_exact;
}

void lower_winograd(GpuCall& call, const Window& window) {
  PlanBuilder& plan = call.plan;
  const std::optional<Tensor>& taps = call.input(1).constant;
  const std::optional<Tensor>& biases = call.input(2).constant;
  if (!taps || !biases) return;
  const Packed source = packed_of(plan, call.input());
  const Extent out = Extent::of(call.output().shape);
  const int64_t rows = div_up(out.height, 2), columns = div_up(out.width, 2);
  // All bands have one size, so the last may reach past the image.
  const int64_t band =
      even_tile(rows, div_up(std::max(plan.tuning().winograd_band, 1), out.images * columns));
  const auto tiles_of = [&](int64_t channels) { return Extent{out.images, channels, band, columns}; };
  const auto points_of = [&](int64_t channels, bool halves) {
    return GpuTensor{.shape = tiles_of(points * channels).shape(), .halves = halves};
  };
  GpuTensor patches = points_of(source.extent.channels, call.input().halves && plan.halves());
  const Packed patch_planes = allocate_packed(plan, patches);
  shaders::WinogradInput input = {.bindings = {.result = patch_planes.resource, .source = source.resource},
                                  .constants = {.by_rows = plan.tuning().winograd_by_rows},
                                  .push = {.result = patch_planes.planes(),
                                           .source = source.planes(),
                                           .pad = xy(to_shape(window.pads_begin)),
                                           .images = narrow(out.images),
                                           .slices = narrow(source.extent.slices())}};
  dispatch_pixel_tiles(plan, input, tiles_of(source.extent.channels));

  GpuTensor weights = constant_of(plan, transformed_weights(floats_of(plan, *taps).values<float>(),
                                                            out.channels, source.extent.channels));
  GpuTensor zeros = constant_of(plan, Tensor::zeros(f32, {points * out.channels}));
  GpuTensor products = points_of(out.channels, patches.halves && call.output().halves);
  if (!plan.status()) return;
  GpuCall multiply = {plan, {&patches, &weights, &zeros}, {&products}};
  const size_t multiply_begin = plan.plan().dispatches.size();
  lower_dense(multiply, ConvDirection::forward, {}, points);
  const size_t multiply_end = plan.plan().dispatches.size();

  const Packed product_planes = packed_of(plan, products);
  const PackedResult result = call.packed_result();
  shaders::WinogradOutput output = {.push = {.source = product_planes.planes(),
                                             .images = narrow(out.images),
                                             .slices = narrow(out.slices()),
                                             .first_bias = result.first_weight()}};
  output.bindings.source = product_planes.resource;
  result.bind(plan, output, result.upload_weights(plan, plan.words_of(*biases)));
  dispatch_pixel_tiles(plan, output, tiles_of(out.channels));

  for (int64_t done = band; done < rows; done += band) {
    input.push.pad[1] -= narrow(2 * band);
    output.push.first_row += narrow(2 * band);
    dispatch_pixel_tiles(plan, input, tiles_of(source.extent.channels));
    plan.repeat(multiply_begin, multiply_end);
    dispatch_pixel_tiles(plan, output, tiles_of(out.channels));
  }
}

}  // namespace vkc

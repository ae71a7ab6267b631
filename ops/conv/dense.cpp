#include "conv/dense.h"

#include "conv/tiling.h"
#include "conv/weights.h"
#include "gpu/push_window.h"
#include "gpu/tuning.h"
#include "shaders/conv.h"
#include "shaders/conv_transpose.h"
#include "shaders/separable.h"

namespace vkc {
namespace {

/// One group of a convolution.
struct Problem {
  bool weights_by_input;  ///< Whether they are [inputs, outputs, ...], not [outputs, inputs, ...].
  int64_t images, groups;
  int64_t inputs, outputs;  ///< Channels.
  Shape kernel;
  int64_t pixels;  ///< Of one phase of the output.
  int64_t phases;  ///< 1 unless transposed.
  bool across_images = false;

  int64_t input_slices() const { return div_up(inputs, 4); }
  int64_t output_slices() const { return div_up(outputs, 4); }
  int64_t input_lanes() const { return std::min<int64_t>(inputs, 4); }
  int64_t taps() const { return kernel[0] * kernel[1]; }
  DenseWork work() const {
    return {(across_images ? 1 : images) * groups * phases, across_images ? images : pixels, taps(),
            input_slices(), output_slices()};
  }

  int64_t weight_index(int64_t group, int64_t output, int64_t input, int64_t tap) const {
    return (weights_by_input ? (group * inputs + input) * outputs + output
                             : (group * outputs + output) * inputs + input) *
               taps() +
           tap;
  }
  int64_t output_stride() const { return (weights_by_input ? 1 : inputs) * taps(); }
};

/// The weights of the tile whose first output channel is `first`.
void lay_out_tile(WeightLayout& layout, const Problem& problem, int64_t group, int64_t first, int64_t end) {
  for (int64_t output = first; output < end; ++output)
    layout.add_bias(output < problem.outputs ? group * problem.outputs + output : -1);
  const int64_t lanes = round_up(problem.input_lanes(), layout.halves() ? 2 : 1);
  const int64_t stride = problem.output_stride();
  for (int64_t tap = 0; tap < problem.taps(); ++tap) {
    for (int64_t slice = 0; slice < problem.input_slices(); ++slice) {
      for (int64_t block = first; block < end; block += 4) {
        for (int64_t input = 4 * slice; input < 4 * slice + lanes; ++input) {
          layout.add_vector(problem.weight_index(group, block, input, tap), stride,
                            input < problem.inputs ? problem.outputs - block : 0);
        }
      }
    }
  }
}

/// Halves leave registers for more pixels: always if the sums are halves, and otherwise where there is only
/// one loop.
Tiling tiling_for(const PlanBuilder& plan, const Problem& problem, bool reads_halves, bool writes_halves) {
  const DenseWork work = problem.work();
  if (plan.tuning().conv_half_pixels > 0 && reads_halves) {
    Tuning wider = plan.tuning();
    wider.conv_pixels = wider.conv_half_pixels;
    const Tiling tiling = choose_tiling(wider, work);
    const bool sums_halves = writes_halves && wider.half_arithmetic && plan.device().fp16_arithmetic;
    const bool one_loop = work.taps == 1 || problem.input_lanes() < 4;
    if (sums_halves || (one_loop && tiling.depth_lanes == 1)) return tiling;
  }
  return choose_tiling(plan.tuning(), work);
}

/// `head` is what the kernel needs before its weights, from the start of their binding.
template <class Launch>
void dispatch_tiles(GpuCall& call, Launch launch, const Problem& problem, const Packed& source,
                    const PackedResult& result, const GpuWords& head, int64_t extra_flops = 0) {
  const DenseWork work = problem.work();
  WeightLayout layout(call, head, true);
  const std::vector<Resource>& resources = call.plan.plan().resources;
  const Tiling tiling = tiling_for(call.plan, problem, layout.halves() && resources[source.resource].halves,
                                   resources[result.packed.resource].halves);
  launch.push.first_weight = layout.position();
  for (int64_t group = 0; group < problem.groups; ++group) {
    for (int64_t first = 0; first < problem.outputs; first += 4 * tiling.slices) {
      const int32_t start = layout.position();
      lay_out_tile(layout, problem, group, first, first + 4 * tiling.slices);
      launch.push.tile_weights = layout.position() - start;
    }
  }
  result.bind(call.plan, launch, layout.finish());
  launch.bindings.source = source.resource;
  launch.constants.tile_pixels = narrow(tiling.pixels);
  launch.constants.tile_slices = narrow(tiling.slices);
  launch.constants.pixel_lanes = narrow(tiling.pixel_lanes);
  launch.constants.depth_lanes = narrow(tiling.depth_lanes);
  launch.constants.unroll = narrow(tiling.unroll);
  launch.constants.rolls_epilogue = call.plan.tuning().rolls_epilogue;
  launch.constants.across_images = problem.across_images;
  launch.constants.input_lanes = narrow(problem.input_lanes());
  launch.constants.last_slice_lanes = narrow((problem.inputs - 1) % 4 + 1);
  launch.push.source = source.planes();
  launch.push.kernel = xy(problem.kernel);
  launch.push.images = narrow(problem.images);
  launch.push.groups = narrow(problem.groups);
  launch.push.source_slices = narrow(work.input_slices);
  launch.push.result_slices = narrow(work.output_slices);
  launch.push.pixel_blocks = narrow(tiling.pixel_blocks);
  launch.push.slice_blocks = narrow(tiling.slice_blocks);

  // Each loop also goes round once to find that it is done.
  call.plan.need_loop_iterations(problem.kernel[0] * (2 + problem.kernel[1] * (2 + work.input_slices)) +
                                 (1 + tiling.pixels) * (2 + tiling.slices));
  const int64_t flops =
      2 * problem.images * problem.pixels * element_count(call.input(1).shape) + extra_flops;
  call.plan.dispatch_groups(launch, work.repeats * tiling.pixel_blocks * tiling.slice_blocks, flops);
}

void dispatch_forward(GpuCall& call, Problem problem, const Window& window, const Packed& source,
                      const PackedResult& result) {
  shaders::Conv launch;
  launch.constants.one_tap = problem.taps() == 1;
  launch.constants.touches_source = call.plan.tuning().conv_touches_source;
  launch.constants.reads_padding = window.pads_begin != Dims{0, 0} || window.pads_end != Dims{0, 0};
  problem.across_images =
      problem.images > 1 && source.extent.pixels() == 1 && !launch.constants.reads_padding;
  store_window(launch.push, window);
  dispatch_tiles(call, launch, problem, source, result, result.channel_words);
}

void dispatch_separable(GpuCall& call, const Problem& problem, const DeferredDepthwise& depthwise) {
  const PackedResult result = call.packed_result();
  const Program& activation = depthwise.activation;
  shaders::Separable launch;
  launch.constants.reads_padding = false;
  launch.constants.kernel_x = narrow(depthwise.kernel[1]);
  launch.constants.kernel_y = narrow(depthwise.kernel[0]);
  launch.constants.prologue_result = activation.result;
  static_assert(std::tuple_size_v<decltype(launch.constants.prologue_step)> == DeferredDepthwise::max_steps);
  std::copy(activation.steps.begin(), activation.steps.end(), launch.constants.prologue_step.begin());
  std::copy(activation.immediates.begin(), activation.immediates.end(),
            launch.constants.prologue_immediate.begin());
  store_window(launch.push, depthwise.window);
  launch.push.depthwise_weight = result.first_weight();
  GpuWords head = result.channel_words;
  head.insert(head.end(), depthwise.weights.begin(), depthwise.weights.end());
  const int64_t depthwise_flops = 2 * element_count(call.input().shape) * element_count(depthwise.kernel);
  dispatch_tiles(call, launch, problem, depthwise.source, result, head, depthwise_flops);
}

// The kernel needs each group to start on a plane. Where groups do not, packing them as separate images
// pads each one, and those planes are then read as the padded channels of the original images.

Extent groups_as_images(Extent extent, int64_t groups) {
  extent.images *= groups;
  extent.channels /= groups;
  return extent;
}

Packed images_as_groups(Packed packed, int64_t groups) {
  packed.planes_per_image *= groups;
  packed.extent.images /= groups;
  packed.extent.channels = 4 * packed.planes_per_image;
  return packed;
}

Packed source_in_groups(PlanBuilder& plan, GpuTensor& input, int64_t groups) {
  const Extent extent = groups_as_images(Extent::of(input.shape), groups);
  if (groups == 1 || extent.channels % 4 == 0) return packed_of(plan, input);
  GpuTensor split = tensor_of(input.dtype, reshaped_view_of(plan, input, extent.shape()));
  return images_as_groups(packed_of(plan, split), groups);
}

}  // namespace

void lower_dense(GpuCall& call, ConvDirection direction, const Window& window, int64_t groups) {
  PlanBuilder& plan = call.plan;
  if (call.input().is_empty()) {
    const Shape& shape = call.output().shape;
    call.output().view = reshaped_view_of(plan, call.input(2), {1, shape[1], 1, 1}).broadcast(shape);
    return;
  }
  const Extent out = Extent::of(call.output().shape);
  const Shape& weights = call.input(1).shape;
  const bool forward = direction == ConvDirection::forward;
  const Ints period = forward ? Ints{1, 1} : window.strides;
  const Problem problem = {.weights_by_input = !forward,
                           .images = out.images,
                           .groups = groups,
                           .inputs = call.input().shape[1] / groups,
                           .outputs = out.channels / groups,
                           .kernel = {weights[2], weights[3]},
                           .pixels = div_up(out.height, period[0]) * div_up(out.width, period[1]),
                           .phases = std::min(period[0], out.height) * std::min(period[1], out.width)};

  if (call.input().depthwise) return dispatch_separable(call, problem, *call.input().depthwise);
  const Packed source = source_in_groups(plan, call.input(), groups);
  const bool padded_groups = groups > 1 && problem.outputs % 4 != 0;
  const Packed padded = padded_groups ? plan.allocate(groups_as_images(out, groups)) : Packed();
  const PackedResult result =
      padded_groups ? PackedResult{images_as_groups(padded, groups)} : call.packed_result();
  if (forward) {
    dispatch_forward(call, problem, window, source, result);
  } else {
    shaders::ConvTranspose launch;
    store_window(launch.push, window);
    dispatch_tiles(call, launch, problem, source, result, result.channel_words);
  }
  if (!padded_groups) return;
  allocate_view(plan, call.output());
  unpack(plan, padded, reshaped_view_of(plan, call.output(), padded.extent.shape()));
}

void lower_linear(GpuCall& call) {
  const Shape& weights = call.input(1).shape;
  const Problem problem = {true, call.input().shape[0], 1, weights[0], weights[1], {1, 1}, 1, 1};
  const Packed source = packed_of(call.plan, call.input());
  dispatch_forward(call, problem, {}, source, call.packed_result());
}

}  // namespace vkc

#include "conv/dense.h"

#include "conv/weights.h"
#include "gpu/tuning.h"
#include "shaders/conv.h"
#include "shaders/conv_transpose.h"

namespace vkc {
namespace {

/// One group of a convolution.
struct Problem {
  ConvDirection direction;
  int64_t images, groups;
  int64_t inputs, outputs;  ///< Channels.
  Shape kernel;
  int64_t pixels;  ///< Of one phase of the output.
  int64_t phases;  ///< 1 unless transposed.

  int64_t input_slices() const { return div_up(inputs, 4); }
  int64_t output_slices() const { return div_up(outputs, 4); }
  int64_t input_lanes() const { return std::min<int64_t>(inputs, 4); }
  int64_t taps() const { return element_count(kernel); }
  int64_t repeats() const { return images * groups * phases; }

  int64_t weight_index(int64_t group, int64_t output, int64_t input, int64_t tap) const {
    const bool forward = direction == ConvDirection::forward;
    return (forward ? (group * outputs + output) * inputs + input
                    : (group * inputs + input) * outputs + output) *
               taps() +
           tap;
  }
};

struct Tiling {
  int64_t pixels, slices, pixel_lanes;
  int64_t pixel_blocks, slice_blocks;
};

Tiling choose_tiling(const Tuning& tuning, const Problem& problem) {
  // Tiles of equal size, so that the last is not mostly empty.
  const int64_t tiles = div_up(problem.output_slices(), tuning.conv_slices);
  const int64_t slices = div_up(problem.output_slices(), tiles);
  int64_t pixels = tuning.conv_pixels;
  while (pixels > 1 && problem.repeats() * tiles * (problem.pixels / pixels) < tuning.busy_invocations)
    pixels /= 2;

  const auto with_lanes = [&](int64_t lanes) {
    return Tiling{pixels, slices, lanes, div_up(problem.pixels, lanes * pixels),
                  div_up(tiles, tuning.group_size / lanes)};
  };
  // Wide rows of pixels load best; narrow them only to save over an eighth of the workgroups.
  Tiling best = with_lanes(tuning.group_size);
  for (int64_t lanes = tuning.group_size / 2; lanes >= 1; lanes /= 2) {
    const Tiling next = with_lanes(lanes);
    if (8 * next.pixel_blocks * next.slice_blocks < 7 * best.pixel_blocks * best.slice_blocks) best = next;
  }
  return best;
}

ResourceId lay_out_weights(const GpuCall& call, const PackedResult& result, const Problem& problem,
                           int64_t tile_slices) {
  WeightLayout layout(call, result);
  const int64_t tile_channels = 4 * tile_slices;
  for (int64_t group = 0; group < problem.groups; ++group) {
    for (int64_t first = 0; first < problem.outputs; first += tile_channels) {
      const int64_t end = first + tile_channels;
      for (int64_t output = first; output < end; ++output) {
        output < problem.outputs ? layout.add_bias(group * problem.outputs + output) : layout.add_zero();
      }
      for (int64_t tap = 0; tap < problem.taps(); ++tap) {
        for (int64_t input = 0; input < problem.input_slices() * problem.input_lanes(); ++input) {
          for (int64_t output = first; output < end; ++output) {
            const bool real = output < problem.outputs && input < problem.inputs;
            real ? layout.add_weight(problem.weight_index(group, output, input, tap)) : layout.add_zero();
          }
        }
      }
    }
  }
  return layout.finish();
}

template <class Launch>
void dispatch_tiles(GpuCall& call, Launch launch, const Problem& problem, const Window& window,
                    const Packed& source, const PackedResult& result) {
  const Tiling tiling = choose_tiling(call.plan.tuning(), problem);
  result.bind(call.plan, launch, lay_out_weights(call, result, problem, tiling.slices));
  launch.bindings.source = source.resource;
  launch.constants.tile_pixels = narrow(tiling.pixels);
  launch.constants.tile_slices = narrow(tiling.slices);
  launch.constants.pixel_lanes = narrow(tiling.pixel_lanes);
  launch.constants.input_lanes = narrow(problem.input_lanes());
  launch.constants.last_slice_lanes = narrow((problem.inputs - 1) % 4 + 1);
  store_window(launch.push, window);
  launch.push.source = source.planes();
  launch.push.kernel = xy(problem.kernel);
  launch.push.images = narrow(problem.images);
  launch.push.groups = narrow(problem.groups);
  launch.push.source_slices = narrow(problem.input_slices());
  launch.push.result_slices = narrow(problem.output_slices());
  launch.push.pixel_blocks = narrow(tiling.pixel_blocks);
  launch.push.slice_blocks = narrow(tiling.slice_blocks);
  launch.push.first_weight = result.first_weight();

  // Each loop also goes round once to find that it is done.
  call.plan.need_loop_iterations(problem.kernel[0] * (2 + problem.kernel[1] * (2 + problem.input_slices())));
  const int64_t flops = 2 * problem.images * problem.pixels * element_count(call.input(1).shape);
  call.plan.dispatch_groups(launch, problem.repeats() * tiling.pixel_blocks * tiling.slice_blocks, flops);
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
  const Problem problem = {.direction = direction,
                           .images = out.images,
                           .groups = groups,
                           .inputs = call.input().shape[1] / groups,
                           .outputs = out.channels / groups,
                           .kernel = {weights[2], weights[3]},
                           .pixels = div_up(out.height, period[0]) * div_up(out.width, period[1]),
                           .phases = std::min(period[0], out.height) * std::min(period[1], out.width)};

  const Packed source = source_in_groups(plan, call.input(), groups);
  const bool padded_groups = groups > 1 && problem.outputs % 4 != 0;
  const Packed padded = padded_groups ? plan.allocate(groups_as_images(out, groups)) : Packed();
  const PackedResult result =
      padded_groups ? PackedResult{images_as_groups(padded, groups)} : call.packed_result();
  if (forward) {
    shaders::Conv launch;
    launch.constants.one_tap = problem.taps() == 1;
    launch.constants.reads_padding = window.pads_begin != Dims{0, 0} || window.pads_end != Dims{0, 0};
    dispatch_tiles(call, launch, problem, window, source, result);
  } else {
    dispatch_tiles(call, shaders::ConvTranspose{}, problem, window, source, result);
  }
  if (!padded_groups) return;
  allocate_view(plan, call.output());
  unpack(plan, padded, reshaped_view_of(plan, call.output(), padded.extent.shape()));
}

}  // namespace vkc

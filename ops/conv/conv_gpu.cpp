#include "conv/conv.h"
#include "conv/dense.h"
#include "conv/weights.h"
#include "gpu/push_window.h"
#include "gpu/tuning.h"
#include "shaders/depthwise.h"

namespace vkc::op {
namespace {

/// The depthwise kernel keeps a row of inputs in registers. Wider kernels run as groups of one channel.
constexpr int64_t widest_depthwise_row = 11;

/// A depthwise tile along one axis.
struct AxisTile {
  int64_t outputs, step, spacing;
  int64_t count;  ///< Of tiles.
};

/// The tile of up to `most` outputs that makes the fewest loads and stores in all. A larger one is slower to
/// build, so it must save over a sixteenth.
AxisTile choose_tile(const Window& window, size_t axis, int64_t kernel, int64_t size, int64_t most,
                     int64_t widest) {
  const int64_t stride = window.strides[axis];
  const int64_t dilation = window.dilations[axis];
  AxisTile best = {1, 1, 1, size};
  if (stride >= kernel || (stride > 1 && dilation > 1)) return best;
  const auto cost = [&](const AxisTile& tile) {
    return tile.count * ((tile.outputs - 1) * tile.step + kernel + tile.outputs);
  };
  for (int64_t outputs = 2; outputs <= most && (outputs - 1) * stride + kernel <= widest; ++outputs) {
    const int64_t block = outputs * dilation;
    const AxisTile tile = {outputs, stride, dilation,
                           size / block * dilation + std::min(size % block, dilation)};
    if (16 * cost(tile) < 15 * cost(best)) best = tile;
  }
  return best;
}

/// For each slice, the bias and then the taps.
WeightLayout lay_out_depthwise_weights(const GpuCall& call, const GpuWords& head, int64_t taps) {
  WeightLayout layout(call, head);
  const int64_t channels = call.input().shape[1];
  for (int64_t first = 0; first < channels; first += 4) {
    for (int64_t channel = first; channel < first + 4; ++channel)
      layout.add_bias(channel < channels ? channel : -1);
    for (int64_t tap = 0; tap < taps; ++tap) layout.add_vector(first * taps + tap, taps, channels - first);
  }
  return layout;
}

/// Leaves the convolution and its activation to the pointwise one that alone reads them, if it can.
bool defer_depthwise(GpuCall& call, const Window& window, const Shape& kernel) {
  constexpr int64_t most_taps = 25;
  GpuTensor& result = call.sequel != nullptr ? *call.sequel->result : call.output();
  if (result.mixed_slices == 0 || result.mixed_slices > call.plan.tuning().separable_slices ||
      element_count(kernel) > most_taps || !call.input(1).constant || !call.input(2).constant) {
    return false;
  }
  Result<Program> activation = Program();
  if (call.sequel != nullptr) {
    const std::vector<GpuTensor*> registers = {&call.output()};
    if (tensor_inputs(call.sequel->expression) != registers) return false;
    activation = assemble(call.sequel->expression, registers);
    if (!activation || activation->needs_all_operations ||
        activation->steps.size() > DeferredDepthwise::max_steps)
      return false;
    call.sequel->taken = {};
  }
  result.depthwise = std::make_shared<DeferredDepthwise>(DeferredDepthwise{
      packed_of(call.plan, call.input()), window, kernel,
      lay_out_depthwise_weights(call, {}, element_count(kernel)).constant_words(), *activation});
  return true;
}

void lower_depthwise(GpuCall& call, const Window& window, const Shape& kernel) {
  PlanBuilder& plan = call.plan;
  const Tuning& tuning = plan.tuning();
  const Packed source = packed_of(plan, call.input());
  const PackedResult result = call.packed_result();
  const Extent& out = result.packed.extent;
  const int64_t vectors = out.images * out.slices() * out.pixels();
  const bool is_busy = vectors >= int64_t{tuning.busy_invocations} * tuning.depthwise_x * tuning.depthwise_y;
  const bool tiles_pay = is_busy || tuning.conv_exact;
  const int64_t widest = std::min<int64_t>(widest_depthwise_row, tuning.depthwise_taps + 2);
  const AxisTile x = choose_tile(window, 1, kernel[1], out.width, tiles_pay ? tuning.depthwise_x : 1, widest);
  const int64_t bands = element_count(kernel) > tuning.depthwise_taps ? kernel[0] : 1;
  const AxisTile y =
      choose_tile(window, 0, kernel[0], out.height, bands > 1 || !tiles_pay ? 1 : tuning.depthwise_y, widest);
  const int64_t tiles = x.count * y.count;
  // Giving each plane whole workgroups pays unless over a fifth of their invocations would idle.
  const int64_t whole_groups = round_up(tiles, tuning.group_size);
  const bool group_in_plane = 4 * whole_groups <= 5 * tiles;

  shaders::Depthwise launch = {.constants = {.tile_x = narrow(x.outputs),
                                             .tile_y = narrow(y.outputs),
                                             .kernel_x = narrow(kernel[1]),
                                             .kernel_y = narrow(kernel[0] / bands),
                                             .step_x = narrow(x.step),
                                             .step_y = narrow(y.step),
                                             .group_in_plane = group_in_plane,
                                             .in_bands = bands > 1},
                               .push = {.source = source.planes(),
                                        .spacing = {narrow(x.spacing), narrow(y.spacing)},
                                        .tiles = {narrow(x.count), narrow(y.count)},
                                        .images = narrow(out.images),
                                        .slices = narrow(out.slices()),
                                        .groups_per_plane = narrow(whole_groups / tuning.group_size),
                                        .bands = narrow(bands),
                                        .first_weight = result.first_weight()}};
  launch.constants.rolls_epilogue = tuning.rolls_epilogue;
  plan.need_loop_iterations(bands + x.outputs * y.outputs + 2);
  store_window(launch.push, window);
  launch.bindings.source = source.resource;
  result.bind(plan, launch,
              lay_out_depthwise_weights(call, result.channel_words, element_count(kernel)).finish());
  plan.dispatch(launch, out.images * out.slices() * (group_in_plane ? whole_groups : tiles),
                2 * element_count(out.shape()) * element_count(kernel));
}

}  // namespace

Status Conv::lower(GpuCall& call) const {
  const Shape& weights = call.input(1).shape;
  const Shape kernel = {weights[2], weights[3]};
  const bool is_plain = !call.input().is_empty() && !call.input().depthwise;
  if (is_plain && weights[0] == groups && weights[1] == 1 && kernel[1] <= widest_depthwise_row) {
    if (!defer_depthwise(call, window, kernel)) lower_depthwise(call, window, kernel);
  } else if (is_plain && suits_matrices(call, groups)) {
    lower_on_matrices(call, window);
  } else if (is_plain && suits_winograd(call, window, groups)) {
    lower_winograd(call, window);
  } else {
    lower_dense(call, ConvDirection::forward, window, groups);
  }
  return {};
}

}  // namespace vkc::op

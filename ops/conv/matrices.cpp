// The host side of shaders/conv/conv_matrices.comp.
#include "conv/dense.h"
#include "conv/weights.h"
#include "gpu/push_window.h"
#include "gpu/tuning.h"
#include "shaders/conv_matrices.h"

namespace vkc {
namespace {

struct MatrixTile {
  int64_t side, columns, chunk;

  int64_t stage_channels() const { return chunk * side; }
  int64_t tile_channels() const { return columns * side; }
};

MatrixTile choose_tile(const PlanBuilder& plan, int64_t outputs, int64_t inputs) {
  const int64_t side = plan.device().matrix_side;
  // Long stages keep more loads in flight, while they fit shared memory and add under a third in padding.
  int64_t chunk = plan.group_size() < 128 ? 4 : 2;
  while (chunk > 1 && 3 * round_up(inputs, chunk * side) > 4 * round_up(inputs, side)) chunk /= 2;
  const int64_t matrices = div_up(outputs, side);
  return {side, div_up(matrices, div_up(matrices, plan.tuning().matrix_columns)), chunk};
}

ResourceId lay_out_matrices(const GpuCall& call, const MatrixTile& tile) {
  const Shape& shape = call.input(1).shape;
  const int64_t taps = shape[2] * shape[3];
  WeightLayout layout(call, {}, true);
  const auto add_matrix = [&](int64_t first_output, int64_t first_input, int64_t tap) {
    for (int64_t input = first_input; input < first_input + tile.side; ++input) {
      for (int64_t output = first_output; output < first_output + tile.side; output += 4) {
        layout.add_vector((output * shape[1] + input) * taps + tap, shape[1] * taps,
                          input < shape[1] ? shape[0] - output : 0);
      }
    }
  };
  for (int64_t first = 0; first < shape[0]; first += tile.tile_channels()) {
    for (int64_t tap = 0; tap < taps; ++tap) {
      for (int64_t input = 0; input < round_up(shape[1], tile.stage_channels()); input += tile.side) {
        for (int64_t column = 0; column < tile.columns; ++column)
          add_matrix(first + column * tile.side, input, tap);
      }
    }
  }
  return layout.finish();
}

}  // namespace

bool suits_matrices(const GpuCall& call, int64_t groups) {
  PlanBuilder& plan = call.plan;
  const DeviceTraits& device = plan.device();
  const Shape& shape = call.input(1).shape;
  const std::optional<Tensor>& weights = call.input(1).constant;
  const int64_t depth = shape[1] * shape[2] * shape[3];
  const int64_t least = plan.tuning().matrix_depth;
  return plan.halves() && call.input().halves && device.matrix_side > 0 && least > 0 && depth >= least &&
         groups == 1 && device.subgroup_size >= device.matrix_side && shape[1] >= device.matrix_side &&
         2 * depth < device.max_loop_iterations && call.input(2).constant && weights &&
         survive_rounding(floats_of(plan, *weights));
}

void lower_on_matrices(GpuCall& call, const Window& window) {
  PlanBuilder& plan = call.plan;
  const Shape& shape = call.input(1).shape;
  const std::optional<Tensor>& bias = call.input(2).constant;
  if (!bias) return;
  const Packed source = packed_of(plan, call.input());
  const PackedResult result = call.packed_result();
  const Extent& out = result.packed.extent;
  const MatrixTile tile = choose_tile(plan, shape[0], shape[1]);
  const int32_t side = narrow(tile.side);
  const int pixels = plan.device().subgroup_size;
  const int64_t stages = shape[2] * shape[3] * div_up(shape[1], tile.stage_channels());
  const int64_t subgroups = std::clamp<int64_t>(plan.group_size() / pixels, 1, stages);

  shaders::ConvMatrices launch = {.constants = {.matrix_rows = side,
                                                .matrix_depth = side,
                                                .matrix_columns = side,
                                                .pixels = pixels,
                                                .last_slice_lanes = narrow((shape[1] - 1) % 4 + 1),
                                                .tile_columns = narrow(tile.columns),
                                                .chunk = narrow(tile.chunk)},
                                  .push = {.source = source.planes(),
                                           .kernel = {narrow(shape[3]), narrow(shape[2])},
                                           .images = narrow(out.images),
                                           .source_slices = narrow(source.extent.slices()),
                                           .result_slices = narrow(out.slices()),
                                           .pixel_blocks = narrow(div_up(out.pixels(), pixels)),
                                           .slice_blocks = narrow(div_up(shape[0], tile.tile_channels())),
                                           .first_weight = result.first_weight()}};
  store_window(launch.push, window);
  launch.bindings.source = source.resource;
  launch.bindings.matrices = lay_out_matrices(call, tile);
  result.bind(plan, launch, result.upload_weights(plan, plan.words_of(*bias)));
  plan.dispatch_groups(launch, out.images * launch.push.pixel_blocks * launch.push.slice_blocks,
                       2 * out.images * out.pixels() * element_count(shape), narrow(subgroups * pixels));
}

}  // namespace vkc

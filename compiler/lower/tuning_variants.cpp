#include "lower/tuning_variants.h"

#include <array>

namespace vkc {
namespace {

struct Tile {
  int pixels, slices, depth, depthwise_x, depthwise_y;
};

constexpr std::array<Tile, 16> gpu_tiles = {{{2, 2, 1, 2, 2},
                                             {4, 2, 1, 1, 4},
                                             {1, 2, 4, 1, 1},
                                             {2, 2, 4, 1, 2},
                                             {2, 4, 1, 2, 1},
                                             {4, 4, 1, 2, 4},
                                             {1, 1, 8, 4, 1},
                                             {1, 2, 1, 3, 3},
                                             {4, 2, 4, 1, 3},
                                             {1, 4, 1, 4, 2},
                                             {2, 2, 8, 2, 3},
                                             {4, 1, 1, 1, 8},
                                             {2, 2, 2, 3, 1},
                                             {1, 1, 2, 3, 2},
                                             {1, 2, 16, 4, 4},
                                             {8, 2, 1, 1, 6}}};
constexpr std::array<Tile, 7> software_tiles = {{{4, 4, 1, 4, 4},
                                                 {8, 4, 1, 2, 4},
                                                 {2, 8, 1, 2, 2},
                                                 {4, 8, 1, 4, 2},
                                                 {8, 2, 1, 1, 4},
                                                 {2, 2, 1, 1, 1},
                                                 {1, 6, 1, 5, 5}}};

Tuning with_tile(Tuning tuning, const Tile& tile) {
  tuning.conv_exact = true;
  tuning.conv_pixels = tile.pixels;
  tuning.conv_slices = tile.slices;
  tuning.conv_depth = tile.depth;
  tuning.depthwise_x = tile.depthwise_x;
  tuning.depthwise_y = tile.depthwise_y;
  tuning.pixel_slices = tile.slices;
  tuning.pool_rows = tile.depthwise_y;
  tuning.matmul_rows = 2 * tile.pixels;
  tuning.conv_half_pixels = tuning.winograd_channels = tuning.matrix_depth = tuning.separable_slices = 0;
  return tuning;
}

}  // namespace

std::vector<Tuning> tuning_variants(const DeviceTraits& device) {
  const Tuning defaults = default_tuning(device.family);
  std::vector<Tuning> variants = {defaults};
  const auto add = [&]<class T>(T Tuning::*field, std::type_identity_t<T> value) {
    if (defaults.*field != value) variants.emplace_back(defaults).*field = value;
  };
  const auto toggle = [&](int Tuning::*field, int on) { add(field, defaults.*field > 0 ? 0 : on); };
  add(&Tuning::freezes_sizes, !defaults.freezes_sizes);
  toggle(&Tuning::winograd_channels, 32);
  toggle(&Tuning::separable_slices, 32);
  if (device.matrix_side > 0) toggle(&Tuning::matrix_depth, 64);
  const bool is_software = defaults.max_team == 1;
  for (const Tile& tile : is_software ? std::span<const Tile>(software_tiles) : gpu_tiles)
    variants.push_back(with_tile(defaults, tile));
  for (const Storage weights : {Storage::buffer, Storage::texel_buffer, Storage::uniform})
    add(&Tuning::weights, weights);
  // An image would also bind the layer that reads it, which is timed apart.
  for (const Storage planes : {Storage::buffer, Storage::texel_buffer}) add(&Tuning::planes, planes);
  for (const int size : {32, 64, 128}) add(&Tuning::group_size, size);
  for (const int unroll : {1, 2, 4}) add(&Tuning::conv_unroll, unroll);
  if (device.fp16_arithmetic) add(&Tuning::half_arithmetic, !defaults.half_arithmetic);
  if (device.subgroup_arithmetic && !is_software) add(&Tuning::subgroups, !defaults.subgroups);
  return variants;
}

Tuning simplest_tuning() {
  return {.fuses_attention = false,
          .max_team = 16,
          .conv_pixels = 1,
          .conv_slices = 1,
          .depthwise_x = 1,
          .depthwise_y = 1,
          .depthwise_taps = 1,
          .pool_rows = 1,
          .pixel_slices = 1,
          .matmul_rows = 1,
          .matmul_quads = 1};
}

}  // namespace vkc

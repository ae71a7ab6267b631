// ArgMax or ArgMin over the channels of a packed tensor: the class map of a segmentation. One invocation
// owns a pixel and keeps a winner for each of the four lanes, so every load is a coalesced vector. It can
// resize as it reads.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "common/packed.glsl"
#define WEIGHTS_BINDING 2
#include "common/weights.glsl"
#include "reduce/ranking.glsl"
#include "resize/tap_tables.glsl"

layout(push_constant) uniform Push {
  Planes source;
  ivec2 size;
  int result_start;
  int images;
  int channels;
  TapTables tables;
} p;

DECLARE_LINEAR_RESULT(0, result);
DECLARE_PACKED_SOURCE(1, source);

#define TABLE_ENTRY weight
#include "resize/resampled.glsl"

void main() {
  uint index = global_index();
  ivec2 at;
  at.x = take_digit(index, p.size.x);
  at.y = take_digit(index, p.size.y);
  if (index >= uint(p.images)) return;

  const Footprint from = footprint_of(at, int(index));

  // No float has the key 0, so that marks the lanes past the last channel.
  uvec4 best_keys = uvec4(0u), best_channels = uvec4(0u);
  for (int slice = 0; slice * 4 < p.channels; ++slice) {
    const uvec4 channels = uvec4(slice * 4) + uvec4(0u, 1u, 2u, 3u);
    const vec4 values = load_resampled(from, slice);
    const uvec4 keys = mix(uvec4(0u), keys_of(floatBitsToUint(values)), lessThan(channels, uvec4(p.channels)));
    const bvec4 better = beats_earlier(keys, best_keys);
    best_keys = mix(best_keys, keys, better);
    best_channels = mix(best_channels, channels, better);
  }
  uvec2 best = no_candidate();
  UNROLLED(lane, 4) best = join(best, uvec2(best_keys[lane], best_channels[lane]));
  result[p.result_start + int(global_index())] = best.y;
}

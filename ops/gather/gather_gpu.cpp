#include "core/elements.h"
#include "gather/gather.h"
#include "gather/pick_channels.h"
#include "gpu/call.h"
#include "shaders/pick_channels.h"

namespace vkc {

void pick_channels(GpuCall& call, const Packed& source, const Ints& indices) {
  const int64_t channels = source.extent.channels;
  GpuWords table(round_up(std::ssize(indices), 4));
  for (size_t i = 0; i < indices.size(); ++i)
    table[i] = std::clamp<int64_t>(indices[i] < 0 ? indices[i] + channels : indices[i], 0, channels - 1);
  const Packed result = allocate_packed(call.plan, call.output());
  const shaders::PickChannels launch = {
      .bindings = {result.resource, source.resource, call.plan.upload({std::ssize(table)}, table).resource},
      .push = {result.planes(), source.planes(), narrow(result.extent.images),
               narrow(result.extent.slices())}};
  dispatch_pixel_tiles(call.plan, launch, result.extent);
}

Status op::Gather::lower(GpuCall& call) const {
  const std::optional<Packed>& packed = call.input(0).packed;
  const std::optional<Tensor>& picks = call.input(1).constant;
  const bool would_round = call.input().halves && call.input().view && !call.output().halves;
  if (axis == 1 && packed && !would_round && picks && picks->shape().size() == 1) {
    pick_channels(call, *packed, to_ints(*picks));
    return {};
  }
  const View source = contiguous_view_of(call.plan, call.input(0));
  const View indices = contiguous_view_of(call.plan, call.input(1));
  gather(call.plan, source, split_at(source.shape, axis), indices, call.input(1).dtype,
         allocate_view(call.plan, call.output()));
  return {};
}

}  // namespace vkc

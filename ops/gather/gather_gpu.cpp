#include "gather/gather.h"
#include "gather/pick_channels.h"
#include "gather/picks.h"
#include "gpu/call.h"
#include "shaders/pick_channels.h"

namespace vkc {

void pick_channels(GpuCall& call, const Packed& source, const Ints& channels) {
  GpuWords table(channels.begin(), channels.end());
  table.resize(round_up(std::ssize(channels), 4));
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
  if (axis == 1 && packed && !call.packed_input_would_round() && picks && picks->shape().size() == 1) {
    pick_channels(call, *packed, picked_positions(*picks, packed->extent.channels));
    return {};
  }
  const View source = contiguous_view_of(call.plan, call.input(0));
  const View indices = contiguous_view_of(call.plan, call.input(1));
  gather(call.plan, source, split_at(source.shape, axis), indices, call.input(1).dtype,
         allocate_view(call.plan, call.output()));
  return {};
}

}  // namespace vkc

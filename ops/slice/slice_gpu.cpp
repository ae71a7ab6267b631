#include <numeric>

#include "gather/pick_channels.h"
#include "slice/slice.h"

namespace vkc::op {
namespace {

bool takes_only_channels(const Slice& slice, const Shape& input) {
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (slice.steps[axis] != 1 || (axis != 1 && slice.sizes[axis] != input[axis])) return false;
  }
  return true;
}

}  // namespace

Status Slice::lower(GpuCall& call) const {
  GpuTensor& input = call.input();
  if (const std::optional<Packed>& packed = input.packed;
      packed && !call.packed_input_would_round() && takes_only_channels(*this, input.shape)) {
    const int64_t first = starts[1].value();
    if (first % 4 == 0) {
      call.output().packed = packed->channel_range(first, sizes[1].value());
    } else if (call.output().wanted_packed) {
      Ints channels(sizes[1].value());
      std::iota(channels.begin(), channels.end(), first);
      pick_channels(call, *packed, channels);
    }
    if (call.output().packed && !input.view) return {};
  }
  View view = view_of(call.plan, input);
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    view = view.sliced(axis, starts[axis].value(), sizes[axis].value(), steps[axis]);
  }
  call.output().view = view;
  return {};
}

}  // namespace vkc::op

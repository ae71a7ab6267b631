#pragma once

#include "gpu/call.h"

namespace vkc {

/// The call's output is these channels of `source`, numbered as Gather takes them.
void pick_channels(GpuCall& call, const Packed& source, const Ints& indices);

}  // namespace vkc

#pragma once

#include "gpu/call.h"

namespace vkc {

/// The call's output is these channels of `source`, all of which it has.
void pick_channels(GpuCall& call, const Packed& source, const Ints& channels);

}  // namespace vkc

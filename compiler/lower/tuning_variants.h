// The ways of running a layer that tuning tries.
#pragma once

#include <vector>

#include "gpu/tuning.h"

namespace vkc {

/// The defaults, and then changes to them, the most promising first. A device's cache names them by position.
std::vector<Tuning> tuning_variants(const DeviceTraits& device);

/// What takes over where a pipeline fails to build: the smallest tiles, in storage buffers, with no extra.
Tuning simplest_tuning();

}  // namespace vkc

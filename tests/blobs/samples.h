// Tiny graphs that together use every primitive, attribute and enumerator that a blob can hold.
#pragma once

#include <functional>

#include "passes/rewrite.h"

namespace vkc {

/// Adds its nodes exactly as written, and gives their results. Samples in one builder share inputs.
using Sample = std::function<Values(Builder&)>;

std::vector<Sample> all_samples();

}  // namespace vkc

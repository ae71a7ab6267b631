#pragma once

#include "common/primitive.h"

namespace vkc {

/// About how many steps the CPU reference takes at worst, for static types that `op` has accepted.
double reference_steps(const Primitive& op, TypeSpan inputs, TypeSpan outputs);

}  // namespace vkc

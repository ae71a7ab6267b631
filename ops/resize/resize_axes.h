#pragma once

#include "resize/resize.h"

namespace vkc::op {

/// What does to a tensor that was transposed by `order` what `resize` does to the tensor itself.
Resize with_axes_permuted(Resize resize, const Ints& order);

/// Likewise for a tensor that was given a first axis of size one.
Resize with_batch_axis(Resize resize);

}  // namespace vkc::op

#pragma once

#include "resize/resize.h"

namespace vkc::op {

/// What does to a tensor that was transposed by `order` what `resize` does to the tensor itself.
Resize with_axes_permuted(Resize resize, const Ints& order);

}  // namespace vkc::op

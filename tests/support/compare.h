// When a result counts as right.
#pragma once

#include <string>

#include "vkc/tensor.h"

namespace vkc {

/// Empty if the tensors agree; otherwise says how many elements differ, and which is the first. Type and
/// shape must be equal, and so must integers. Floats must be within 1e-4 + 1e-3 |want|, or 1e-3 + 1e-2 |want|
/// for float16, with NaN and infinities in the same places.
std::string mismatch(const Tensor& got, const Tensor& want);

}  // namespace vkc

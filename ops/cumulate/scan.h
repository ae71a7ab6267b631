// Running sums and products on the GPU; see shaders/scan/cumulate.comp.
#pragma once

#include "cumulate/cumulate.h"
#include "gpu/gpu_tensor.h"

namespace vkc {

/// Applies `op` to a contiguous view with elements, and gives another. Integers wrap at 32 bits.
View cumulate(PlanBuilder& plan, const View& source, DType dtype, const op::Cumulate& op);

}  // namespace vkc

// Which tensors fp16 may round. Only feature maps do: what a convolution reads, and what leads to that
// through layers and elementwise steps. Logits, boxes, statistics and whatever else follows the last layer
// stay in fp32.
#pragma once

#include "gpu/gpu_tensor.h"
#include "ir/graph.h"

namespace vkc {

/// Sets `must_be_exact`, and with `halves` sets that too. `tensors` has one entry for each value of the
/// graph.
void assign_precisions(const Graph& graph, std::span<GpuTensor> tensors, bool halves);

}  // namespace vkc

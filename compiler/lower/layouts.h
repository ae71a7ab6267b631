#pragma once

#include "gpu/gpu_tensor.h"
#include "ir/graph.h"

namespace vkc {

/// Looks back from the kernels that read packed tensors, and tells producers which results to make packed,
/// and which of those to write straight into a concatenation.
void assign_layouts(const Graph& graph, std::span<GpuTensor> tensors);

}  // namespace vkc

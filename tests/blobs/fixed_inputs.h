// Inputs for any graph, by a rule that must never change: the stored blobs hold the results for them.
#pragma once

#include "ir/graph.h"

namespace vkc {

/// What the symbols of a stored blob are bound to.
inline constexpr int64_t stored_blob_size = 4;

/// Every symbol has the value `size`.
std::vector<Shape> fixed_shapes(const Graph& graph, int64_t size);
Result<Tensors> fixed_inputs(const Graph& graph, int64_t size);

}  // namespace vkc

#pragma once

#include "ir/graph.h"

namespace vkc {

/// The graph for inputs of these shapes: every size is a number unless it depends on data, every shape rule
/// has been checked with the numbers, and what became constant is folded. Dead nodes are gone; inputs and
/// outputs all stay.
Result<Graph> specialize(const Graph& graph, std::span<const Shape> input_shapes);

}  // namespace vkc

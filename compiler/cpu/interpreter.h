// The CPU back end: each primitive's reference, one node after another.
#pragma once

#include "ir/graph.h"
#include "session/engine.h"

namespace vkc {

/// The outputs of a graph from `specialize`, for inputs that match its signature.
Result<Tensors> interpret(const Graph& graph, TensorSpan inputs);

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Graph> graph);

}  // namespace vkc

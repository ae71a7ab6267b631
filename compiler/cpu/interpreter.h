// The CPU back end: each primitive's reference, one node after another.
#pragma once

#include <functional>

#include "ir/graph.h"
#include "session/engine.h"

namespace vkc {

/// Sees the results of each node, and may change their values.
using AfterNode = std::function<Status(const Node& node, Tensors& results)>;

/// The outputs of a graph from `specialize`, for inputs that match its signature.
Result<Tensors> interpret(const Graph& graph, TensorSpan inputs, const AfterNode& after = {});

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Graph> graph);

}  // namespace vkc

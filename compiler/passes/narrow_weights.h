// Smaller blobs: large weights are stored narrow, with the nodes that widen them, which loading folds away.
#pragma once

#include "ir/graph.h"

namespace vkc {

struct NarrowedGraph {
  Graph graph;  ///< Any further pass would widen it again.
  int64_t tensors = 0;
  /// The largest norm of a tensor's change over the norm of that tensor, and the node that reads it.
  double worst_error = 0;
  Origins worst_origins;
};

/// `type` is f16, or i8 with a scale for each output channel. Weights that do not fit stay as they are.
Result<NarrowedGraph> narrow_weights(const Graph& graph, DType type);

}  // namespace vkc

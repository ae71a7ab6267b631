// Kernels know static shapes only. This pass gives every size that depends on data its capacity, and
// computes with the counts as ordinary values. docs/dynamic-shapes.md describes the result.
#pragma once

#include "ir/graph.h"

namespace vkc {

struct PaddedGraph {
  /// Its sizes are all numbers. It has one more output, the ledger: an int32 vector that holds the number of
  /// the first check that failed, or 0, and then the true sizes of the other outputs.
  Graph graph;
  /// What to say when check 1, 2, ... fails.
  Words faults;
};

/// Whether the data decides any size of the graph, or which of its nodes run.
bool depends_on_data(const Graph& graph);

/// For a graph from `specialize`.
Result<PaddedGraph> pad_to_capacity(const Graph& graph);

}  // namespace vkc

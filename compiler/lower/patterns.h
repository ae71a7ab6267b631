// Groups of nodes that one kernel does at once. They are found at load, in a graph of static shapes.
#pragma once

#include "gpu/tuning.h"
#include "ir/graph.h"

namespace vkc {

/// Layer normalisations, attention, and chains of reshapes and slices that only pick channels.
Result<Graph> fuse_patterns(const Graph& graph, const Tuning& tuning);

}  // namespace vkc

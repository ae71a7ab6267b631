// The graph inside a Model.
#pragma once

#include "ir/graph.h"
#include "vkc/model.h"

namespace vkc {

struct ModelAccess {
  /// Takes the graph as it is, without running any pass.
  static Model create(Graph graph);
  static const Graph& graph(const Model& model);
};

}  // namespace vkc

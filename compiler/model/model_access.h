// The graph inside a Model.
#pragma once

#include "ir/graph.h"
#include "vkc/model.h"

namespace vkc {

struct SelfTest;  // self_test/record.h

struct ModelAccess {
  /// Takes the graph as it is, without running any pass.
  static Model create(Graph graph, std::shared_ptr<const SelfTest> self_test = {});
  static const Graph& graph(const Model& model);
  /// Null if it has none.
  static const SelfTest* self_test(const Model& model);
};

}  // namespace vkc

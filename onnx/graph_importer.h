// Walks a graph, giving each node to its operator's function, and inlining the model's own functions.
#pragma once

#include "call.h"

namespace vkc::onnx {

/// The main graph, a subgraph or one call of a function, with the names that its nodes can see.
struct Scope {
  int64_t opset = 0;
  std::map<std::string, std::optional<Value>> values;  ///< Empty for an input that a caller left out.
  FileAttributes attributes;                           ///< The caller's, for the body to refer to.
  std::string prefix;                                  ///< Goes before node names.
  int depth = 0;
  /// For a subgraph: the graph around it, with its scope.
  const FileGraph* outer_graph = nullptr;
  Scope* outer = nullptr;
};

class GraphImporter {
 public:
  GraphImporter(const ModelFile& file, Builder builder) : file_(file), builder_(std::move(builder)) {}

  /// The graph's outputs, given its inputs in `scope`. Failures go to the builder.
  Values import_graph(const FileGraph& graph, Scope& scope);

  /// After a failure: the model inputs whose freezing would mend it.
  const Words& wanted_inputs() const { return wanted_inputs_; }

 private:
  using Inputs = std::vector<std::optional<Value>>;

  Status import_node(const FileNode& node, const FileGraph& graph, Scope& scope);
  Outputs call_operator(const FileNode& node, Inputs inputs, const FileGraph& graph, Scope& scope);
  Values import_subgraph(const FileGraph& subgraph, const Values& inputs, const FileGraph& graph,
                         Scope& scope);
  Outputs call_function(const FileFunction& function, const FileNode& node, Inputs inputs,
                        const Scope& scope);
  Result<std::optional<Value>> find(const std::string& name, const FileGraph& graph, Scope& scope);

  const ModelFile& file_;
  Builder builder_;
  Words wanted_inputs_;
  int64_t imported_nodes_ = 0;
};

}  // namespace vkc::onnx

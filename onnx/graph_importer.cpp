#include "graph_importer.h"

#include <utility>

#include "core/limits.h"
#include "core/text.h"
#include "node_order.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// The node's attributes with the caller's in place of references. One that the caller lacks is left out.
FileAttributes resolve_references(const FileNode& node, const Scope& scope) {
  FileAttributes attributes;
  for (const auto& [name, attribute] : node.attributes) {
    const auto* reference = std::get_if<AttributeReference>(&attribute);
    if (reference == nullptr) {
      attributes.emplace(name, attribute);
    } else if (const auto given = scope.attributes.find(reference->name); given != scope.attributes.end()) {
      attributes.emplace(name, given->second);
    }
  }
  return attributes;
}

Status bind_outputs(const FileNode& node, const Values& outputs, const FileGraph& graph, Scope& scope) {
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    const std::string& name = node.outputs[index];
    if (name.empty()) continue;
    if (index >= outputs.size() || !outputs[index].valid()) {
      return unsupported(
          "output {} ({}) is unknown or unsupported; export the model for inference, without it", index,
          in_quotes(name));
    }
    if (graph.initializers.contains(name) || !scope.values.emplace(name, outputs[index]).second) {
      return invalid("tensor {} is defined twice; give each a name of its own", in_quotes(name));
    }
  }
  return {};
}

}  // namespace

Values GraphImporter::import_graph(const FileGraph& graph, Scope& scope) {
  BuilderState& state = BuilderState::of(builder_);
  // Unrolled loops, and graphs that are passed to functions, go beyond what check_expansion has seen.
  imported_nodes_ += std::ssize(graph.nodes);
  if (imported_nodes_ > max_nodes) return {state.fail(too_many_nodes())};
  if (scope.depth > max_nesting) return {state.fail(too_deeply_nested())};
  const Result<std::vector<const FileNode*>> nodes = sorted_nodes(graph);
  if (!nodes) return {state.fail(nodes.status())};
  for (const FileNode* node : *nodes) {
    Origins outer = std::exchange(state.origins, {origin_of(*node, scope.prefix)});
    if (const Status imported = import_node(*node, graph, scope); !imported) state.fail(imported);
    state.origins = std::move(outer);
    if (!state.status) return {};
  }
  Values outputs;
  for (const std::string& name : graph.outputs) {
    const Result<std::optional<Value>> value = find(name, graph, scope);
    outputs.push_back(value ? value->value_or(Value()) : state.fail(value.status().with_context("outputs")));
  }
  return outputs;
}

Status GraphImporter::import_node(const FileNode& node, const FileGraph& graph, Scope& scope) {
  Inputs inputs;
  for (const std::string& name : node.inputs) {
    VKC_ASSIGN(inputs.emplace_back(), find(name, graph, scope));
  }
  const auto function = file_.functions.find(node.op);
  const Outputs outputs = function != file_.functions.end()
                              ? call_function(function->second, node, std::move(inputs), scope)
                              : call_operator(node, std::move(inputs), graph, scope);
  VKC_TRY(outputs.status);
  VKC_TRY(builder_.status());
  return bind_outputs(node, outputs.values, graph, scope);
}

Outputs GraphImporter::call_operator(const FileNode& node, Inputs inputs, const FileGraph& graph,
                                     Scope& scope) {
  VKC_ASSIGN(const Operator* row, find_operator(node.op, scope.opset));
  Call call(builder_, scope.opset, std::move(inputs), node.outputs, resolve_references(node, scope),
            wanted_inputs_, [&](const FileGraph& subgraph, const Values& arguments) {
              return import_subgraph(subgraph, arguments, graph, scope);
            });
  Outputs outputs = row->import(call);
  if (outputs.status) call.check_all_read();
  return outputs;
}

Values GraphImporter::import_subgraph(const FileGraph& subgraph, const Values& inputs, const FileGraph& graph,
                                      Scope& scope) {
  BuilderState& state = BuilderState::of(builder_);
  if (inputs.size() > subgraph.inputs.size()) {
    return {state.fail(
        invalid("expected a subgraph with {} inputs, found {}", inputs.size(), subgraph.inputs.size()))};
  }
  Scope inner{scope.opset, {}, scope.attributes, scope.prefix, scope.depth + 1, &graph, &scope};
  for (size_t index = 0; index < inputs.size(); ++index)
    inner.values[subgraph.inputs[index].name] = inputs[index];
  Values outputs = import_graph(subgraph, inner);
  for (Value& output : outputs) {
    if (!output.valid()) output = state.fail(invalid("an output of its subgraph has no value"));
  }
  return outputs;
}

Outputs GraphImporter::call_function(const FileFunction& function, const FileNode& node, Inputs inputs,
                                     const Scope& scope) {
  if (inputs.size() > function.inputs.size()) {
    return invalid("expected at most {} inputs, found {}", function.inputs.size(), inputs.size());
  }
  Scope body{.opset = function.opset,
             .attributes = resolve_references(node, scope),
             .prefix = scope.prefix + label_of(node) + '/',
             .depth = scope.depth + 1};
  const Words& names = function.attribute_names;
  for (const auto& [name, attribute] : body.attributes) {
    if (function.defaults.contains(name) || std::count(names.begin(), names.end(), name) > 0) continue;
    return invalid("the function has no attribute {}; remove it", in_quotes(name));
  }
  body.attributes.insert(function.defaults.begin(), function.defaults.end());
  inputs.resize(function.inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index)
    body.values.emplace(function.inputs[index], inputs[index]);
  return import_graph(function.body, body);
}

Result<std::optional<Value>> GraphImporter::find(const std::string& name, const FileGraph& graph,
                                                 Scope& scope) {
  if (name.empty()) return std::optional<Value>();
  if (const auto known = scope.values.find(name); known != scope.values.end()) return known->second;
  const auto initializer = graph.initializers.find(name);
  if (initializer == graph.initializers.end()) {
    if (scope.outer != nullptr) return find(name, *scope.outer_graph, *scope.outer);
    return invalid("no node, input or initialiser defines tensor {}; export the model again",
                   in_quotes(name));
  }
  const Result<Tensor>& tensor = initializer->second;
  if (!tensor) return tensor.status().with_context("initialiser " + in_quotes(name));
  return scope.values[name] = builder_.constant(*tensor);
}

}  // namespace vkc::onnx

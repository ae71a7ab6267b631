// Copies a graph node by node through a builder, which folds constants, and lets a rule put something else
// in place of each node. A rule sees only values of the new graph, so its own earlier work is already there.
#pragma once

#include <functional>

#include "builder/builder_state.h"

namespace vkc {

/// The node that a rule is asked about.
struct Site {
  const Node& node;        ///< In the old graph.
  const Values& inputs;    ///< In the new graph.
  const TensorType& type;  ///< Of its result.
  const std::vector<int>& uses;

  /// Whether one node input or graph output, and no more, reads `value`.
  bool is_used_once(const Value& value) const;
};

/// Gives the node's replacement, or an empty value to keep the node. A replacement whose type is not
/// provably the node's own is ignored, so no rule can change a shape. New nodes get the node's origins.
/// Rules do not see Size, If and Loop, or into bodies, which are optimised when they are made.
using Rule = std::function<Value(const Site&)>;

/// The rewritten graph, without dead nodes.
Result<Graph> rewrite(const Graph& graph, const Rule& rule);

/// A graph of its own from `replay`, with inputs of `input_types` and without dead nodes.
Result<Graph> rebuild(const Graph& graph, const Types& input_types, const SymbolValues& symbols,
                      const Rule& rule = {});

/// Copies the nodes of `graph` to `builder`, reading `inputs`, and gives its outputs.
Values replay(BuilderState& builder, const Graph& graph, const Values& inputs, const SymbolValues& symbols,
              const Rule& rule = {});

/// The nodes from `first_node` on that `outputs` need, as a function of `inputs`.
struct Region {
  ValueIds inputs, outputs;
  size_t first_node = 0;
};

/// For each value of the graph, whether the region makes or reads it.
std::vector<bool> live_values(const Graph& graph, const Region& region);

/// A region as a body for a node of `outer` that reads `arguments`. Constants are built into it, other than
/// the first `varying` arguments.
Result<Graph> outline(const BuilderState& outer, const Graph& graph, const Region& region,
                      const Values& arguments, size_t varying, const SymbolValues& symbols);

/// The node that made a value. It is a copy, so it outlasts the graph's growth.
template <class Op>
struct Producer {
  Op op;
  Values inputs;
  Origins origins;
};

/// Null for inputs and constants. Lasts until the graph next grows.
const Node* producer_node(const Value& value);
Values inputs_of_producer(const Value& value);

template <class Op>
std::optional<Producer<Op>> producer(const Value& value) {
  const Node* node = producer_node(value);
  const Op* op = node != nullptr ? node->op.as<Op>() : nullptr;
  if (op == nullptr) return std::nullopt;
  return Producer<Op>{*op, inputs_of_producer(value), node->origins};
}

/// Adds a node that stands for both the nodes of `earlier` and the rule's own, named in that order.
Value apply_merged(const Origins& earlier, const Primitive& op, const Values& inputs);
/// Adds a node that stands for the nodes of `origins` alone.
Value apply_as(Origins origins, const Primitive& op, const Values& inputs);

bool has_type(const Value& value, const TensorType& type);
Types types_of(const Values& values);

/// The number that every element equals, if `value` is such a constant.
std::optional<double> uniform_value(const Value& value);

}  // namespace vkc

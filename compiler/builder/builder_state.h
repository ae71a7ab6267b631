// What builder functions, passes and the importer use beneath the public builder.
#pragma once

#include "ir/graph.h"
#include "vkc/builder.h"

namespace vkc {

class BuilderState : public std::enable_shared_from_this<BuilderState> {
 public:
  static BuilderState& of(const Builder& builder) { return *builder.state_; }
  /// Null for a default-constructed value.
  static BuilderState* of(const Value& value) { return value.builder_.get(); }
  static ValueId id(const Value& value) { return value.id_; }

  Builder handle() { return Builder(shared_from_this()); }
  Value value(ValueId id);

  /// Adds a node, or its result if the inputs are constants and the result is not much larger than they
  /// are. After any failure it gives one invalid value.
  std::vector<Value> apply(const Primitive& op, const std::vector<Value>& inputs);

  /// Keeps `failure` unless there is one already, and gives an invalid value.
  Value fail(const Status& failure);
  /// Whether there is no failure so far and `value` belongs to this builder; if not, now there is one.
  bool accepts(const Value& value);

  Graph graph;
  Status status;
  /// Given to each node added, and named in each failure.
  Origins origins;
  /// Off only to build a graph exactly as written, for the CPU reference to judge others by.
  bool folds_constants = true;
};

/// The single result of a primitive with at least one input.
Value apply(const Primitive& op, const std::vector<Value>& inputs);
/// Records a failure in the builder of `near`.
Value fail(const Value& near, const Status& failure);

/// Adds a copy of `node` that reads `inputs`, with `symbols` replaced in its attributes.
std::vector<Value> copy_node(BuilderState& builder, const Node& node, const std::vector<Value>& inputs,
                             const SymbolValues& symbols = {});

}  // namespace vkc

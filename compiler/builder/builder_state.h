// What builder functions, passes and the importer use beneath the public builder.
#pragma once

#include "builder/folding_budget.h"
#include "ir/symbols.h"
#include "vkc/builder.h"

namespace vkc {

using Values = std::vector<Value>;

/// The sizes that depend on data, in a graph and in its bodies.
struct CountedSizes {
  SymbolValues capacities;
  Symbols input_symbols;         ///< Names that they must avoid.
  std::optional<int64_t> limit;  ///< The user's bound on all of them.
};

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
  std::vector<Value> apply(const Primitive& op, const std::vector<Value>& inputs, const Bodies& bodies = {});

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
  std::shared_ptr<CountedSizes> counted = std::make_shared<CountedSizes>();
  int64_t unrolled_iterations = 0;
  FoldingBudget folding;
};

/// The single result of a primitive with at least one input.
Value apply(const Primitive& op, const std::vector<Value>& inputs);
/// Records a failure in the builder of `near`.
Value fail(const Value& near, const Status& failure);

}  // namespace vkc

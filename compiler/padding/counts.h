// What the padding pass knows at one point of a graph, and the steps that its rules are made of.
#pragma once

#include "builder/control_flow.h"

namespace vkc {

/// A tensor whose true elements are the corner of `value` that has the sizes `dims`. The rest is garbage.
struct Padded {
  Value value;
  Dims dims;
};

class Counts {
 public:
  Counts(Builder builder, Words& faults);

  Builder& builder() { return builder_; }
  Values apply(const Primitive& op, const Values& inputs) {
    return BuilderState::of(builder_).apply(op, inputs);
  }

  /// Gives a symbol its count, for everything that follows.
  void define(const std::string& symbol, const Value& count, const Dim& limit);
  /// The size as an int32 scalar.
  Value value(const Dim& size);
  /// The room that an axis of this size gets. An axis that depends on data has room for at least one.
  int64_t capacity(const Dim& size);
  Dims capacities(const Dims& dims);

  /// Cuts or pads `x` to the capacities of `dims`.
  Value fit(const Value& x, const Dims& dims);
  /// 0, 1, 2... up to the capacity of `size`.
  Value positions(const Dim& size);
  /// `fill` in place of the garbage along `axis`.
  Value masked(const Padded& x, int64_t axis, const Operand& fill);

  /// Fails the run, naming the current node, unless `holds`, a boolean scalar.
  void require(const Value& holds, const std::string& otherwise);
  void require_at_most(const Dim& a, const Dim& b, const std::string& otherwise);
  void require_equal(const Dim& a, const Dim& b);

  /// The number of the first check that failed, or 0.
  Value fault;

 private:
  Value evaluate(const DimNode& node);

  Builder builder_;
  Words* faults_;
  SymbolValues capacities_;
  std::vector<std::pair<Dim, Value>> values_;
  std::map<int64_t, Value> positions_;
};

/// A node without bodies, some size of which depends on data.
struct CountedNode {
  Counts& counts;
  const Primitive& op;
  std::vector<Padded> inputs;
  Types outputs;
};

/// The node's outputs, right within their true sizes; or a failure in the builder.
Values pad_node(const CountedNode& node);

}  // namespace vkc

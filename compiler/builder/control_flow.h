// Sizes that depend on data, branches and loops. A body is written into the graph around it, where it may
// read any earlier value, and is then cut out; what it read becomes inputs of its node.
#pragma once

#include "builder/arguments.h"
#include "passes/rewrite.h"

namespace vkc {

/// For a size or a loop that nothing else bounds, unless the user sets one.
inline constexpr int64_t default_capacity = 1 << 16;

/// The same as the public one, under the symbol `name` if that is still free.
Dim counted_size(const Value& count, const Dim& capacity, std::string name);
/// The first `size` positions along `axis`, which must exist.
Value first_along(const Value& x, int64_t axis, const Dim& size);

/// Marks where bodies start.
class Trace {
 public:
  explicit Trace(const Builder& builder);

  /// Stand-ins of the same types, for a loop's body to read.
  Values parameters_like(const Values& states);
  /// Whether `dim` depends on a count that was found since the mark.
  bool is_local(const Dim& dim) const;

  /// Adds an If. The two lists have the same types.
  Values finish_if(const Value& condition, const Values& then_results, const Values& else_results);
  /// Adds a Loop; op::Loop says what the states and results are.
  Values finish_loop(const Dim& limit, const Values& states, const Values& results);

 private:
  Values finish(const Primitive& op, Values inputs, ValueIds parameters, const std::vector<Values>& results);

  Builder builder_;
  size_t first_node_, first_value_;
  SymbolValues outer_capacities_;
  ValueIds parameters_;
};

}  // namespace vkc

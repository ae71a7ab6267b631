#include "bounds.h"

#include <set>

#include "arg_reduce/arg_reduce.h"
#include "builder/builder_state.h"
#include "reduce/reduce.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

/// Whether `value` follows from a reduction, or from an input that holds no integers.
bool is_measured(const Value& value) {
  const Graph& graph = BuilderState::of(value)->graph;
  std::set<ValueId> seen;
  for (ValueIds open = {BuilderState::id(value)}; !open.empty();) {
    const ValueId id = open.back();
    open.pop_back();
    if (graph.constant(id) != nullptr || !seen.insert(id).second) continue;
    if (const Node* node = graph.producer(id)) {
      if (node->op.as<op::Reduce>() != nullptr || node->op.as<op::ArgReduce>() != nullptr) return true;
      open.insert(open.end(), node->inputs.begin(), node->inputs.end());
    } else if (!is_integer(graph.type(id).dtype)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_counted_bound(const Value& value) {
  if (is_computed_from_data(value)) return true;
  return value.valid() && BuilderState::of(value)->graph.producer(BuilderState::id(value)) != nullptr &&
         !known_dims(value);
}

bool is_counted_size(const Value& value) {
  return is_computed_from_data(value) || (is_counted_bound(value) && is_measured(value));
}

}  // namespace vkc::onnx

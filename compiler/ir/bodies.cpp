#include "ir/bodies.h"

#include <functional>

#include "common/shape_rules.h"
#include "control/control.h"
#include "core/limits.h"

namespace vkc {
namespace {

Types types_of(const Graph& graph, const std::vector<NamedValue>& values) {
  Types types;
  for (const NamedValue& value : values) types.push_back(graph.type(value.id));
  return types;
}

Status check_alike(std::string_view role, TypeSpan expected, TypeSpan found) {
  if (expected.size() != found.size())
    return invalid("expected {} {}s, found {}", expected.size(), role, found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    if (may_be_equal(expected[i], found[i])) continue;
    return invalid("{} {}: expected {}, found {}", role, i, to_string(expected[i]), to_string(found[i]));
  }
  return {};
}

Result<Types> infer_loop(const op::Loop& loop, TypeSpan inputs, Types results) {
  if (is_positive(loop.limit - max_loop_trips))
    return unsupported("it has {} trips, which is above the limit of {}", loop.limit.value(), max_loop_trips);
  VKC_TRY(check_range("limit", {loop.limit}, 0));
  if (loop.states < op::Loop::first_carried ||
      loop.states > std::min(std::ssize(inputs), std::ssize(results)) ||
      inputs[op::Loop::iteration] != TensorType{i64, {}}) {
    return invalid("expected a condition, an int64 counter, and an input and a result for each state");
  }
  VKC_TRY(check_alike("state", inputs.first(loop.states), TypeSpan(results).first(loop.states)));
  std::copy_n(inputs.begin(), loop.states, results.begin());
  for (TensorType& row : std::span(results).subspan(loop.states))
    row.dims.insert(row.dims.begin(), loop.limit);
  return results;
}

}  // namespace

Result<Types> infer_from_bodies(const Primitive& op, TypeSpan inputs, const Bodies& bodies) {
  const auto* loop = op.as<op::Loop>();
  const size_t expected = loop != nullptr ? 1 : op.as<op::If>() != nullptr ? 2 : 0;
  if (bodies.size() != expected) return invalid("expected {} bodies, found {}", expected, bodies.size());
  if (inputs.empty() || inputs[0] != TensorType{boolean, {}})
    return invalid("expected one boolean for the condition");
  for (const Body& body : bodies) VKC_TRY(check_alike("parameter", inputs, types_of(*body, body->inputs())));
  Types results = types_of(*bodies[0], bodies[0]->outputs());
  if (results.empty()) return invalid("expected at least one result, found none");
  if (loop != nullptr) return infer_loop(*loop, inputs, std::move(results));
  VKC_TRY(check_alike("result", results, types_of(*bodies[1], bodies[1]->outputs())));
  return results;
}

bool may_be_equal(const TensorType& a, const TensorType& b) {
  return a.dtype == b.dtype &&
         std::equal(a.dims.begin(), a.dims.end(), b.dims.begin(), b.dims.end(), std::not_fn(differ));
}

}  // namespace vkc

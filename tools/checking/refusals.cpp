#include "checking/refusals.h"

#include "core/errors.h"
#include "lower/lower.h"
#include "passes/rewrite.h"
#include "passes/specialize.h"

namespace vkc::cli {
namespace {

/// Each one costs another lowering.
constexpr size_t most_reasons = 100;

/// The graph with new inputs in place of the nodes that `refusal` names; nothing if it names none.
std::optional<Graph> without_refused(const Graph& graph, const Status& refusal) {
  Builder builder;
  BuilderState& state = BuilderState::of(builder);
  const auto new_input = [&](const TensorType& type) {
    return builder.input(std::to_string(state.graph.inputs().size()), type.dtype, type.dims);
  };
  Values inputs;
  for (const NamedValue& input : graph.inputs()) inputs.push_back(new_input(graph.type(input.id)));
  const Values outputs = replay(state, graph, inputs, {}, [&](const Site& site) {
    const bool is_named = refusal.message().starts_with(describe(site.node.op, site.node.origins) + ":");
    return is_named && is_static(site.type.dims) ? new_input(site.type) : Value();
  });
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(graph.outputs()[i].name, outputs[i]);
  if (!builder.status() || state.graph.inputs().size() == inputs.size()) return std::nullopt;
  return std::move(state.graph);
}

Result<Plan> plan_for(const Graph& graph, const DeviceTraits& device) {
  std::vector<Shape> shapes;
  for (const NamedValue& input : graph.inputs()) shapes.push_back(to_shape(graph.type(input.id).dims));
  VKC_ASSIGN(const Graph specialized, specialize(graph, shapes));
  return lower(specialized, {.device = device, .tuning = default_tuning(device.family)});
}

}  // namespace

Refusals find_refusals(const Graph& graph, const DeviceTraits& device) {
  Refusals refusals;
  for (std::optional<Graph> rest = graph; rest && refusals.reasons.size() < most_reasons;) {
    Result<Plan> plan = without_exceptions([&] { return plan_for(*rest, device); });
    if (plan) {
      if (refusals.reasons.empty()) refusals.plan = *std::move(plan);
      return refusals;
    }
    refusals.reasons.push_back(plan.status().message());
    rest = without_refused(*rest, plan.status());
  }
  refusals.is_complete = false;
  return refusals;
}

}  // namespace vkc::cli

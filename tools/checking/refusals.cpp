#include "checking/refusals.h"

#include "control/control.h"
#include "core/errors.h"
#include "ir/symbols.h"
#include "lower/lower.h"
#include "passes/specialize.h"
#include "reshape/reshape.h"
#include "slice/slice.h"

namespace vkc::cli {
namespace {

/// Each one costs another lowering.
constexpr size_t most_reasons = 100;

/// New inputs like the results of `node`. A counted size stays counted, as a later node may be refused for
/// it.
Result<ValueIds> add_stand_ins(Graph& graph, const Node& node, const Types& types,
                               const SymbolValues& capacities) {
  ValueIds results;
  for (const auto& [dtype, dims] : types) {
    Dims room;
    for (const Dim& size : dims) room.push_back(bounds_of(size, capacities).high);
    VKC_ASSIGN(results.emplace_back(), graph.add_input(std::to_string(graph.inputs().size()), {dtype, room}));
    if (is_static(dims)) continue;
    const op::Slice corner = {Dims(dims.size(), 0), Ints(dims.size(), 1), dims};
    VKC_ASSIGN(const ValueIds part, graph.add_node(corner, {results.back()}, node.origins));
    results.back() = part[0];
  }
  return results;
}

/// The graph with stand-ins for the nodes that `refusal` names, other than those that steer a run.
Result<Graph> without_refused(const Graph& graph, const Status& refusal) {
  Graph rest;
  ValueIds copies(graph.value_count());
  for (ValueId id = 0; id < std::ssize(copies); ++id) {
    if (const Tensor* constant = graph.constant(id)) copies[id] = rest.add_constant(*constant);
  }
  for (const NamedValue& input : graph.inputs()) {
    VKC_ASSIGN(copies[input.id], rest.add_input(std::to_string(rest.inputs().size()), graph.type(input.id)));
  }
  SymbolValues capacities;
  for (const Node& node : graph.nodes()) {
    const std::optional<std::string> symbol = defined_symbol(node);
    if (symbol) capacities[*symbol] = bounds_of(node.op.as<op::Size>()->capacity, capacities).high;
    ValueIds inputs;
    for (const ValueId id : node.inputs) inputs.push_back(copies[id]);
    const bool is_named = refusal.message().starts_with(describe(node.op, node.origins) + ":");
    VKC_ASSIGN(const ValueIds results, is_named && !symbol && node.bodies.empty()
                                           ? add_stand_ins(rest, node, graph.types(node.outputs), capacities)
                                           : rest.add_node(node.op, inputs, node.origins, node.bodies));
    for (size_t i = 0; i < results.size(); ++i) copies[node.outputs[i]] = results[i];
  }
  for (const NamedValue& output : graph.outputs()) VKC_TRY(rest.add_output(output.name, copies[output.id]));
  return rest;
}

Result<Plan> plan_for(const Graph& graph, const DeviceTraits& device) {
  std::vector<Shape> shapes;
  for (const NamedValue& input : graph.inputs()) shapes.push_back(to_shape(graph.type(input.id).dims));
  VKC_ASSIGN(const Graph specialized, specialize(graph, shapes));
  return lower(specialized, {.device = device, .tuning = default_tuning(device.family)});
}

/// The type that a loop's body gives a state, before the reshape with which the run checks its size.
const TensorType& type_after(const Graph& body, size_t state) {
  const ValueId result = body.outputs()[state].id;
  const Node* last = body.producer(result);
  return body.type(last != nullptr && last->op.as<op::Reshape>() != nullptr ? last->inputs[0] : result);
}

void add_unsteady_loops(const Graph& graph, Words& reasons) {
  for (const Node& node : graph.nodes()) {
    for (const Body& body : node.bodies) add_unsteady_loops(*body, reasons);
    const auto* loop = node.op.as<op::Loop>();
    for (int64_t state = op::Loop::first_carried; loop != nullptr && state < loop->states; ++state) {
      const TensorType& before = graph.type(node.inputs[state]);
      const TensorType& after = type_after(*node.bodies[0], state);
      if (element_count(before.dims) == element_count(after.dims)) continue;
      reasons.push_back(fmt::format(
          "{}: carried value {} goes in as {} and comes out as {}, and a run fails if the sizes differ; keep "
          "its shape and carry a mask or a count with it, or gather what grows in a scan output",
          describe(node.op, node.origins), state - op::Loop::first_carried, to_string(before),
          to_string(after)));
    }
  }
}

}  // namespace

Refusals find_refusals(const Graph& graph, const DeviceTraits& device) {
  Refusals refusals;
  for (Result<Graph> rest = graph; rest && refusals.reasons.size() < most_reasons;) {
    Result<Plan> plan = without_exceptions([&] { return plan_for(*rest, device); });
    if (plan) {
      if (refusals.reasons.empty()) refusals.plan = *std::move(plan);
      return refusals;
    }
    // The same reason again means that nothing could stand in for its node.
    if (std::count(refusals.reasons.begin(), refusals.reasons.end(), plan.status().message()) > 0) break;
    refusals.reasons.push_back(plan.status().message());
    rest = without_refused(*rest, plan.status());
  }
  refusals.is_complete = false;
  return refusals;
}

Words find_unsteady_loops(const Graph& graph) {
  Words reasons;
  add_unsteady_loops(graph, reasons);
  return reasons;
}

}  // namespace vkc::cli

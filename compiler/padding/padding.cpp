#include "padding/padding.h"

#include "control/control.h"
#include "control/require.h"
#include "core/limits.h"
#include "padding/counts.h"
#include "passes/passes.h"

namespace vkc {
namespace {

Values pad_graph(Counts& counts, const Graph& graph, const Values& inputs);

bool has_counts(const Graph& graph, const Node& node) {
  const auto is_counted = [&](ValueId id) { return !is_static(graph.type(id).dims); };
  return std::any_of(node.inputs.begin(), node.inputs.end(), is_counted) || !is_static(dims_in(node.op));
}

/// A body's results, of which the first must have the types `kept`.
Values pad_body(Counts& counts, const Graph& body, const Values& inputs, TypeSpan kept) {
  Values results = pad_graph(counts, body, inputs);
  for (size_t i = 0; i < kept.size(); ++i) {
    const Dims& dims = body.type(body.outputs()[i].id).dims;
    for (size_t axis = 0; axis < dims.size(); ++axis) counts.require_equal(dims[axis], kept[i].dims[axis]);
    results[i] = counts.fit(results[i], kept[i].dims);
  }
  return results;
}

Values pad_if(Counts& counts, const Node& node, const Values& inputs, const Types& types) {
  Trace trace(counts.builder());
  std::array<Values, 2> results;
  for (size_t branch = 0; branch < results.size(); ++branch) {
    Counts inner = counts;
    results[branch] = pad_body(inner, *node.bodies[branch], inputs, types);
    results[branch].push_back(inner.fault);
  }
  Values outputs = trace.finish_if(inputs[0], results[0], results[1]);
  counts.fault = outputs.back();
  outputs.pop_back();
  return outputs;
}

/// The condition, but false after any fault. Going past the limit is one, so every loop ends.
Value may_go_on(Counts& counts, const Value& condition, const Value& iteration, const Dim& limit) {
  counts.require(~condition | less(cast(iteration, i32), counts.value(limit)),
                 op::past_loop_limit(counts.capacity(limit)));
  return condition & equal(counts.fault, 0);
}

/// The fault is carried as one more state.
Values pad_loop(Counts& counts, const Node& node, const Values& inputs, const Types& types) {
  const auto& loop = *node.op.as<op::Loop>();
  Values states(inputs.begin(), inputs.begin() + loop.states);
  states[op::Loop::iteration] = counts.builder().scalar(0, i64);
  states[0] = may_go_on(counts, states[0], states[op::Loop::iteration], loop.limit);
  states.push_back(counts.fault);

  Trace trace(counts.builder());
  const Values parameters = trace.parameters_like(states);
  Counts inner = counts;
  inner.fault = parameters.back();
  Values arguments = inputs;
  std::copy_n(parameters.begin(), loop.states, arguments.begin());
  Values results = pad_body(inner, *node.bodies[0], arguments, TypeSpan(types).first(loop.states));
  results[op::Loop::iteration] = parameters[op::Loop::iteration] + 1;
  results[0] = may_go_on(inner, results[0], results[op::Loop::iteration], loop.limit);
  results.insert(results.begin() + loop.states, inner.fault);

  Values outputs = trace.finish_loop(counts.capacity(loop.limit), states, results);
  counts.fault = outputs[loop.states];
  outputs.erase(outputs.begin() + loop.states);
  return outputs;
}

Values pad_any(Counts& counts, const Graph& graph, const Node& node, const Values& inputs) {
  const Types types = graph.types(node.outputs);
  if (node.op.as<op::If>() != nullptr) return pad_if(counts, node, inputs, types);
  if (node.op.as<op::Loop>() != nullptr) return pad_loop(counts, node, inputs, types);
  if (const std::optional<std::string> symbol = defined_symbol(node)) {
    counts.define(*symbol, inputs[0], node.op.as<op::Size>()->capacity);
    return inputs;
  }
  if (const auto* check = node.op.as<op::Require>()) {
    counts.require(inputs[0], check->message);
    return inputs;
  }
  if (!has_counts(graph, node)) return counts.apply(node.op, inputs);
  for (const TensorType& type : types) {
    const Dims room = counts.capacities(type.dims);
    const Status fits = check_size({type.dtype, room});
    if (fits) continue;
    return {fail(counts.fault,
                 unsupported("the shape {} needs room for {}: {}; bound the sizes that depend on data with "
                             "--capacity N",
                             to_string(type.dims), to_string(room), fits.message()))};
  }
  CountedNode counted = {counts, node.op, {}, types};
  for (size_t i = 0; i < inputs.size(); ++i)
    counted.inputs.push_back({inputs[i], graph.type(node.inputs[i]).dims});
  return pad_node(counted);
}

Values pad_graph(Counts& counts, const Graph& graph, const Values& inputs) {
  BuilderState& builder = BuilderState::of(counts.builder());
  Values values(graph.value_count(), builder.value(-1));
  for (ValueId id = 0; id < std::ssize(values); ++id) {
    if (const Tensor* constant = graph.constant(id)) values[id] = counts.builder().constant(*constant);
  }
  for (size_t i = 0; i < inputs.size(); ++i)
    values[graph.inputs()[i].id] = counts.fit(inputs[i], graph.type(graph.inputs()[i].id).dims);
  const Origins outer = builder.origins;
  for (const Node& node : graph.nodes()) {
    if (!builder.status) break;
    builder.origins = node.origins;
    const Values results =
        pad_any(counts, graph, node, permuted(values, Ints(node.inputs.begin(), node.inputs.end())));
    if (!builder.status) break;
    for (size_t i = 0; i < results.size(); ++i)
      values[node.outputs[i]] = counts.fit(results[i], graph.type(node.outputs[i]).dims);
  }
  builder.origins = outer;
  Values outputs;
  for (const NamedValue& output : graph.outputs()) outputs.push_back(values[output.id]);
  return outputs;
}

/// Each count is laid over its places in a constant, so that it takes one dispatch however many outputs have
/// it.
Value ledger_of(Counts& counts, const Graph& graph) {
  Dims sizes = {0};
  for (const NamedValue& output : graph.outputs()) sizes = joined({sizes, graph.type(output.id).dims});
  const auto table = [&](const auto& entry_for, DType dtype) {
    Floats entries;
    for (size_t i = 0; i < sizes.size(); ++i) entries.push_back(entry_for(i));
    return counts.builder().vector(entries, dtype);
  };
  Value ledger = table([&](size_t i) { return sizes[i].is_static() ? sizes[i].value() : 0; }, i32);
  for (auto size = sizes.begin(); size != sizes.end(); ++size) {
    if (size->is_static() || std::find(sizes.begin(), size, *size) != size) continue;
    ledger = where(table([&](size_t i) { return sizes[i] == *size; }, boolean), counts.value(*size), ledger);
  }
  if (uniform_value(counts.fault) == 0) return ledger;
  return where(table([](size_t i) { return i == 0; }, boolean), counts.fault, ledger);
}

}  // namespace

bool depends_on_data(const Graph& graph) {
  return std::any_of(graph.nodes().begin(), graph.nodes().end(), [](const Node& node) {
    return !node.bodies.empty() || defined_symbol(node) || node.op.as<op::Require>() != nullptr;
  });
}

Result<PaddedGraph> pad_to_capacity(const Graph& graph) {
  Builder builder;
  Words faults;
  Counts counts(builder, faults);
  Values inputs;
  const Signature signature = graph.signature();
  for (const TensorInfo& input : signature.inputs) inputs.push_back(builder.input(input));
  const Values outputs = pad_graph(counts, graph, inputs);
  std::string ledger_name = "sizes";
  for (size_t i = 0; i < outputs.size(); ++i) {
    builder.output(signature.outputs[i], outputs[i]);
    // Longer than any other name, and so its own.
    ledger_name.resize(std::max(ledger_name.size(), graph.outputs()[i].name.size() + 1), '.');
  }
  builder.output(ledger_name, ledger_of(counts, graph));
  VKC_TRY(builder.status());
  VKC_ASSIGN(Graph padded, simplify(BuilderState::of(builder).graph));
  return PaddedGraph{std::move(padded), std::move(faults)};
}

}  // namespace vkc

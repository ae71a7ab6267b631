// Operators with subgraphs.
#include "operators/table.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

Outputs import_if(Call& call) {
  const auto then_branch = call.required<Subgraph>("then_branch");
  const auto else_branch = call.required<Subgraph>("else_branch");
  Value condition = call.input(0);
  // A condition on symbolic sizes may hold for all of them.
  if (const std::optional<Dims> known = known_dims(condition);
      known && known->size() == 1 && is_static(*known))
    condition = call.builder().scalar(known->front() != 0 ? 1 : 0, boolean);
  return choose(
      condition, [&] { return call.run(then_branch, {}); }, [&] { return call.run(else_branch, {}); });
}

Values inputs_from(Call& call, size_t first) {
  Values inputs;
  for (size_t index = first; index < call.input_count(); ++index) inputs.push_back(call.input(index));
  return inputs;
}

Trips trips_of(const std::optional<Value>& count) {
  if (!count) return {};
  const Value scalar = cast(reshape(*count, {}), i64);
  const std::optional<Dims> known = known_dims(scalar);
  if (!known) return scalar;
  // Exporters write the largest int64 for a `while`.
  return provably_less_equal(max_elements, known->front()) ? Trips() : max(known->front(), 0);
}

Outputs import_loop(Call& call) {
  const auto body = call.required<Subgraph>("body");
  const Value yes = call.builder().scalar(1, boolean);
  const Trips trips = trips_of(call.optional_input(0));
  const Value condition = call.optional_input(1).value_or(yes);
  const Value goes_on = reshape(yes, Dims(condition.rank(), 1));
  return repeat(trips, condition, inputs_from(call, 2), [&](const Value& iteration, Values arguments) {
    arguments.insert(arguments.begin(), {iteration, goes_on});
    return call.run(body, arguments);
  });
}

/// For each scanned input or output. A list that the node leaves out is all zeros.
struct ScanOrder {
  Ints axes, directions;

  int64_t axis(size_t index) const { return index < axes.size() ? axes[index] : 0; }
  Value directed(const Value& x, size_t index) const {
    return index < directions.size() && directions[index] != 0 ? flip(x, 0) : x;
  }
};

/// The last `scanned` of `inputs` are sequences, and the others states.
Values scan_in_order(Call& call, const Values& inputs, size_t scanned, const ScanOrder& in,
                     const ScanOrder& out) {
  const auto body = call.required<Subgraph>("body");
  const Values states(inputs.begin(), inputs.end() - static_cast<int64_t>(scanned));
  Values sequences;
  for (size_t i = 0; i < scanned; ++i)
    sequences.push_back(in.directed(move_axis(inputs[states.size() + i], in.axis(i), 0), i));
  Values outputs = scan(states, sequences, [&](Values arguments, const Values& entries) {
    arguments.insert(arguments.end(), entries.begin(), entries.end());
    return call.run(body, arguments);
  });
  for (size_t i = states.size(); i < outputs.size(); ++i)
    outputs[i] = move_axis(out.directed(outputs[i], i - states.size()), 0, out.axis(i - states.size()));
  return outputs;
}

Outputs import_scan(Call& call) {
  const bool is_batched = call.opset() < 9;
  const Values inputs = inputs_from(call, is_batched ? 1 : 0);
  const auto scanned = call.required<int64_t>("num_scan_inputs");
  if (scanned < 1 || scanned > std::ssize(inputs))
    return invalid("expected num_scan_inputs from 1 to {}, found {}", inputs.size(), scanned);
  if (!is_batched) {
    return scan_in_order(call, inputs, scanned,
                         {call.integers("scan_input_axes"), call.integers("scan_input_directions")},
                         {call.integers("scan_output_axes"), call.integers("scan_output_directions")});
  }
  const Value yes = call.builder().scalar(1, boolean);
  return repeat(inputs[0].dim(0), yes, {}, [&](const Value& item, const Values& /*carried*/) {
    Values items;
    for (const Value& input : inputs) items.push_back(take(input, item, 0));
    Values results = scan_in_order(call, items, scanned, {.directions = call.integers("directions")}, {});
    results.insert(results.begin(), yes);
    return results;
  });
}

constexpr Operator control_flow_rows[] = {
    {"If", 1, import_if, "Unless the condition is known, the branches must agree in rank."},
    {"Loop", 1, import_loop,
     "Carried values keep their shapes, unless the loop is unrolled. The body's condition counts even "
     "without `cond`. See [dynamic shapes](dynamic-shapes.md)."},
    {"Scan", 8, import_scan, "As Loop. No `sequence_lens`."},
};

}  // namespace

Operators control_flow_operators() { return control_flow_rows; }

}  // namespace vkc::onnx

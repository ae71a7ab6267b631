// RNN, GRU and LSTM: one product for the inputs of all steps, and a Recurrent node for the rest.
#include "recurrent/recurrent.h"

#include "builder/arguments.h"
#include "common/shape_rules.h"

namespace vkc {
namespace {

using op::Recurrent;
using Activations = decltype(Recurrent::activations);

static_assert(same_numbers(RecurrentActivation::Kind::softplus, Recurrent::Activation::Kind::softplus) &&
              same_numbers(RecurrentDirection::both, Recurrent::Direction::both));

/// For each direction.
Result<std::vector<Activations>> activations_of(const Recurrent& op,
                                                const std::vector<RecurrentActivation>& given) {
  const bool plain = op.cell == Recurrent::Cell::plain;
  std::vector<Activations> ways(op.direction_count(), plain ? Activations() : op.activations);
  const size_t each = plain ? 1 : op.gate_count() - 1;
  if (!given.empty() && given.size() != each * ways.size())
    return invalid("expected {} activations, found {}", each * ways.size(), given.size());
  for (size_t i = 0; i < given.size(); ++i)
    ways[i / each][i % each] = {static_cast<Recurrent::Activation::Kind>(given[i].kind), given[i].alpha,
                                given[i].beta};
  return ways;
}

/// Zeros if it is not given.
Value of_shape(const Value& x, const std::optional<Value>& given, std::string_view role, const Dims& dims) {
  if (!given) return filled(x, dims, 0, x.dtype());
  VKC_TRY_OR_FAIL(x, check_shape(role, {given->dtype(), given->dims()}, dims));
  return *given;
}

/// What the primitive takes.
Values recurrent_inputs(const Recurrent& op, const Value& data, const RecurrentWeights& weights,
                        const RecurrentOptions& options) {
  const int64_t time_axis = options.batch_first ? 1 : 0;
  const Value x = transpose(data, {time_axis, 1 - time_axis, 2});
  const Dim directions = op.direction_count();
  const Dim units = weights.hidden.dim(-1);
  const Dim rows = units * op.gate_count();
  const Value input_weights = of_shape(x, weights.input, "W", {directions, rows, x.dim(2)});
  const Value state_weights = of_shape(x, weights.hidden, "R", {directions, rows, units});
  const Values biases = split(of_shape(x, weights.bias, "B", {directions, rows * 2}), 1, {rows, rows});
  Value bias = biases[0];
  Value last_column = biases[1];
  if (op.cell == Recurrent::Cell::lstm) {
    bias += last_column;
    last_column = pad(of_shape(x, weights.peepholes, "P", {directions, units * 3}), {0, 0}, {0, units});
  }

  const Value gates = matmul(reshape(x, {x.dim(0) * x.dim(1), x.dim(2)}),
                             transpose(reshape(input_weights, {directions * rows, x.dim(2)}), {1, 0})) +
                      reshape(bias, {directions * rows});
  Values inputs = {reshape(gates, {x.dim(0), x.dim(1), directions, rows}),
                   concat({state_weights, unsqueeze(last_column, {2})}, 2),
                   options.lengths ? *options.lengths : broadcast_to(dim_scalar(x, x.dim(0)), {x.dim(1)})};
  const Dims state =
      options.batch_first ? Dims{x.dim(1), directions, units} : Dims{directions, x.dim(1), units};
  inputs.push_back(move_axis(of_shape(x, options.hidden, "initial_h", state), time_axis, 0));
  if (op.state_count() == 2)
    inputs.push_back(move_axis(of_shape(x, options.cell, "initial_c", state), time_axis, 0));
  return inputs;
}

Values apply_recurrent(Recurrent op, const Activations& activations, const Values& inputs) {
  op.activations = activations;
  Values outputs = BuilderState::of(Builder::of(inputs[0])).apply(op, inputs);
  outputs.resize(1 + op.state_count(), outputs[0]);
  return outputs;
}

/// For two directions whose activations differ.
Values apply_each_way(Recurrent op, const std::vector<Activations>& activations, const Values& inputs) {
  std::array<Values, 2> ways;
  for (int64_t way = 0; way < 2; ++way) {
    op.direction = way == 0 ? Recurrent::Direction::forward : Recurrent::Direction::reverse;
    Values own = inputs;
    for (size_t i = 0; i < own.size(); ++i) {
      if (i != 2) own[i] = slice(own[i], i == 0 ? 2 : 0, way, way + 1);
    }
    ways[way] = apply_recurrent(op, activations[way], own);
  }
  for (size_t i = 0; i < ways[0].size(); ++i) ways[0][i] = concat({ways[0][i], ways[1][i]}, -3);
  return ways[0];
}

RecurrentResult recurrent(std::string_view name, Recurrent::Cell cell, const Value& x,
                          const RecurrentWeights& weights, const RecurrentOptions& options) {
  const NamedCall call(x, name);
  if (cell != Recurrent::Cell::lstm && (weights.peepholes || options.cell || options.couples_gates))
    return {fail(x, invalid("only an LSTM has peepholes, a cell or coupled gates"))};
  const Recurrent op = {.cell = cell,
                        .direction = static_cast<Recurrent::Direction>(options.direction),
                        .clip = options.clip,
                        .couples_gates = options.couples_gates,
                        .linear_before_reset = cell == Recurrent::Cell::gru && options.linear_before_reset};
  VKC_ASSIGN_OR_FAIL(x, const std::vector<Activations> activations, activations_of(op, options.activations));
  const Values inputs = recurrent_inputs(op, x, weights, options);
  Values outputs = activations.front() == activations.back() ? apply_recurrent(op, activations[0], inputs)
                                                             : apply_each_way(op, activations, inputs);
  if (options.lengths) {
    // ONNX leaves open how an empty sequence ends; this is what ONNX Runtime gives.
    const Value has_steps = unsqueeze(*options.lengths > 0, {1});
    for (size_t i = 1; i < outputs.size(); ++i) outputs[i] = where(has_steps, outputs[i], 0);
  }
  if (options.batch_first) {
    for (Value& output : outputs) output = move_axis(output, -2, 0);
  }
  outputs.resize(3);
  return {outputs[0], outputs[1], outputs[2]};
}

}  // namespace

RecurrentResult rnn(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return recurrent("rnn", Recurrent::Cell::plain, x, weights, options);
}

RecurrentResult gru(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return recurrent("gru", Recurrent::Cell::gru, x, weights, options);
}

RecurrentResult lstm(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return recurrent("lstm", Recurrent::Cell::lstm, x, weights, options);
}

}  // namespace vkc

// RNN, GRU and LSTM: one product for the inputs of all steps, and a Recurrent node for the rest.
#include "recurrent/recurrent.h"

#include <cctype>

#include "common/shape_rules.h"
#include "core/text.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

using op::Recurrent;
using Activation = Recurrent::Activation;
using Activations = decltype(Recurrent::activations);

struct NamedActivation {
  std::string_view name;
  Activation defaults;
  int parameters = 0;
};

constexpr NamedActivation named_activations[] = {
    {"affine", {Activation::Kind::affine, 1, 0}, 2},
    {"elu", {Activation::Kind::elu, 1}, 1},
    {"hardsigmoid", {Activation::Kind::hard_sigmoid, 0.2, 0.5}, 2},
    {"leakyrelu", {Activation::Kind::leaky_relu, 0.01}, 1},
    {"relu", {Activation::Kind::relu}},
    {"scaledtanh", {Activation::Kind::scaled_tanh, 1, 1}, 2},
    {"sigmoid", {Activation::Kind::sigmoid}},
    {"softplus", {Activation::Kind::softplus}},
    {"softsign", {Activation::Kind::softsign}},
    {"tanh", {Activation::Kind::tanh}},
    {"thresholdedrelu", {Activation::Kind::thresholded_relu, 1}, 1},
};

Result<NamedActivation> find_activation(const std::string& name) {
  const auto same_letter = [](unsigned char given, char known) { return std::tolower(given) == known; };
  for (const NamedActivation& known : named_activations) {
    if (std::equal(name.begin(), name.end(), known.name.begin(), known.name.end(), same_letter)) return known;
  }
  return invalid("expected an activation that ONNX defines, such as Sigmoid, Tanh or Relu, found {}",
                 in_quotes(name));
}

/// For each direction. Each activation that has an alpha or a beta takes the next one.
Result<std::vector<Activations>> read_activations(Call& call, const Recurrent& op) {
  const bool plain = op.cell == Recurrent::Cell::plain;
  std::vector<Activations> all(op.direction_count(), plain ? Activations() : op.activations);
  const Words names = call.attribute<Words>("activations").value_or(Words());
  const Floats alphas = call.attribute<Floats>("activation_alpha").value_or(Floats());
  const Floats betas = call.attribute<Floats>("activation_beta").value_or(Floats());
  if (names.empty()) return all;
  const size_t each = plain ? 1 : op.gate_count() - 1;
  // RNN's own default lists two, whatever the direction.
  if (names.size() != each * all.size() && !(plain && names.size() == 2)) {
    return invalid("expected {} activations, found {}", each * all.size(), names.size());
  }
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  for (size_t i = 0; i < each * all.size(); ++i) {
    VKC_ASSIGN(const NamedActivation known, find_activation(names[i]));
    Activation& activation = all[i / each][i % each] = known.defaults;
    if (known.parameters > 0 && alpha != alphas.end()) activation.alpha = *alpha++;
    if (known.parameters > 1 && beta != betas.end()) activation.beta = *beta++;
  }
  return all;
}

Recurrent read_cell(Call& call, Recurrent::Cell cell) {
  constexpr std::array<std::string_view, 3> directions = {"forward", "reverse", "bidirectional"};
  // Before opset 7 this only allowed the first output to be left out.
  if (call.opset() < 7) call.ignore("output_sequence");
  return {.cell = cell,
          .direction = static_cast<Recurrent::Direction>(call.choice("direction", directions, 0)),
          .clip = call.real("clip", 0),
          .couples_gates = cell == Recurrent::Cell::lstm && call.flag("input_forget"),
          .linear_before_reset = cell == Recurrent::Cell::gru && call.flag("linear_before_reset")};
}

Value of_shape(const Value& given, std::string_view role, const Dims& dims) {
  const Status fits = check_shape(role, {given.dtype(), given.dims()}, dims);
  return fits ? given : fail(given, fits);
}

Value input_or_zeros(Call& call, size_t index, std::string_view role, const Dims& dims) {
  const std::optional<Value> given = call.optional_input(index);
  return given ? of_shape(*given, role, dims) : filled(call.input(0), dims, 0, call.input(0).dtype());
}

/// What the primitive takes.
Values recurrent_inputs(Call& call, const Recurrent& op, bool batch_first) {
  const int64_t time_axis = batch_first ? 1 : 0;
  const Value x = transpose(call.input(0), {time_axis, 1 - time_axis, 2});
  const Dim directions = op.direction_count();
  const std::optional<int64_t> stated_units = call.attribute<int64_t>("hidden_size");
  const Dim units = stated_units ? Dim(*stated_units) : call.input(2).dim(-1);
  const Dim rows = units * op.gate_count();
  const Value input_weights = of_shape(call.input(1), "W", {directions, rows, x.dim(2)});
  const Value state_weights = of_shape(call.input(2), "R", {directions, rows, units});
  const Values biases = split(input_or_zeros(call, 3, "B", {directions, rows * 2}), 1, {rows, rows});
  Value bias = biases[0];
  Value last_column = biases[1];
  if (op.cell == Recurrent::Cell::lstm) {
    bias = bias + last_column;
    last_column = pad(input_or_zeros(call, 7, "P", {directions, units * 3}), {0, 0}, {0, units});
  }

  const Value gates = matmul(reshape(x, {x.dim(0) * x.dim(1), x.dim(2)}),
                             transpose(reshape(input_weights, {directions * rows, x.dim(2)}), {1, 0})) +
                      reshape(bias, {directions * rows});
  const std::optional<Value> lengths = call.optional_input(4);
  Values inputs = {reshape(gates, {x.dim(0), x.dim(1), directions, rows}),
                   concat({state_weights, unsqueeze(last_column, {2})}, 2),
                   lengths ? *lengths : broadcast_to(dim_scalar(x, x.dim(0)), {x.dim(1)})};
  const Dims state = batch_first ? Dims{x.dim(1), directions, units} : Dims{directions, x.dim(1), units};
  for (size_t i = 0; i < op.state_count(); ++i) {
    inputs.push_back(
        move_axis(input_or_zeros(call, 5 + i, i == 0 ? "initial_h" : "initial_c", state), time_axis, 0));
  }
  return inputs;
}

Values apply_recurrent(Call& call, Recurrent op, const Activations& activations, const Values& inputs) {
  op.activations = activations;
  Values outputs = BuilderState::of(call.builder()).apply(op, inputs);
  outputs.resize(1 + op.state_count(), outputs[0]);
  return outputs;
}

/// For two directions whose activations differ.
Values apply_each_way(Call& call, Recurrent op, const std::vector<Activations>& activations,
                      const Values& inputs) {
  std::array<Values, 2> ways;
  for (int64_t way = 0; way < 2; ++way) {
    op.direction = way == 0 ? Recurrent::Direction::forward : Recurrent::Direction::reverse;
    Values own = inputs;
    for (size_t i = 0; i < own.size(); ++i) {
      if (i != 2) own[i] = slice(own[i], i == 0 ? 2 : 0, way, way + 1);
    }
    ways[way] = apply_recurrent(call, op, activations[way], own);
  }
  for (size_t i = 0; i < ways[0].size(); ++i) ways[0][i] = concat({ways[0][i], ways[1][i]}, -3);
  return ways[0];
}

template <Recurrent::Cell cell>
Outputs import_recurrent(Call& call) {
  const Recurrent op = read_cell(call, cell);
  VKC_ASSIGN(const std::vector<Activations> activations, read_activations(call, op));
  const bool batch_first = call.flag("layout");
  const Values inputs = recurrent_inputs(call, op, batch_first);
  Values outputs = activations.front() == activations.back()
                       ? apply_recurrent(call, op, activations[0], inputs)
                       : apply_each_way(call, op, activations, inputs);
  if (const std::optional<Value> lengths = call.optional_input(4)) {
    // ONNX leaves open how an empty sequence ends; this is what ONNX Runtime gives.
    const Value has_steps = unsqueeze(greater(*lengths, 0), {1});
    for (size_t i = 1; i < outputs.size(); ++i) outputs[i] = where(has_steps, outputs[i], 0);
  }
  if (batch_first) {
    for (Value& output : outputs) output = move_axis(output, -2, 0);
  }
  return outputs;
}

constexpr Operator recurrent_rows[] = {
    {"GRU", 3, import_recurrent<Recurrent::Cell::gru>},
    {"LSTM", 1, import_recurrent<Recurrent::Cell::lstm>},
    {"RNN", 1, import_recurrent<Recurrent::Cell::plain>},
};

}  // namespace

Operators recurrent_operators() { return recurrent_rows; }

}  // namespace vkc::onnx

#include <cctype>

#include "common/shape_rules.h"
#include "core/text.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

using Activation = RecurrentActivation;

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

/// Each activation that has an alpha or a beta takes the next one.
Result<std::vector<Activation>> read_activations(Call& call) {
  const Floats alphas = call.attribute<Floats>("activation_alpha").value_or(Floats());
  const Floats betas = call.attribute<Floats>("activation_beta").value_or(Floats());
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  std::vector<Activation> activations;
  for (const std::string& name : call.attribute<Words>("activations").value_or(Words())) {
    VKC_ASSIGN(const NamedActivation known, find_activation(name));
    Activation& activation = activations.emplace_back(known.defaults);
    if (known.parameters > 0 && alpha != alphas.end()) activation.alpha = *alpha++;
    if (known.parameters > 1 && beta != betas.end()) activation.beta = *beta++;
  }
  return activations;
}

struct Layer {
  RecurrentWeights weights;
  RecurrentOptions options;
};

/// What all three cells have.
Result<Layer> read_layer(Call& call) {
  constexpr std::array<std::string_view, 3> directions = {"forward", "reverse", "bidirectional"};
  // Before opset 7 this only allowed the first output to be left out.
  if (call.opset() < 7) call.ignore("output_sequence");
  Layer layer = {{call.input(1), call.input(2), call.optional_input(3)},
                 {.direction = static_cast<RecurrentDirection>(call.choice("direction", directions, 0)),
                  .batch_first = call.flag("layout"),
                  .lengths = call.optional_input(4),
                  .hidden = call.optional_input(5),
                  .clip = call.real("clip", 0)}};
  VKC_ASSIGN(layer.options.activations, read_activations(call));
  const std::optional<int64_t> units = call.attribute<int64_t>("hidden_size");
  if (!units || !differ(*units, layer.weights.hidden.dim(-1))) return layer;
  return invalid("expected R for a hidden_size of {}, found shape {}", *units,
                 to_string(layer.weights.hidden.dims()));
}

Outputs import_rnn(Call& call) {
  VKC_ASSIGN(Layer layer, read_layer(call));
  // RNN's own default lists two, whatever the direction.
  std::vector<Activation>& activations = layer.options.activations;
  if (activations.size() == 2 && layer.options.direction != RecurrentDirection::both) activations.pop_back();
  const RecurrentResult result = rnn(call.input(0), layer.weights, layer.options);
  return {result.output, result.hidden};
}

Outputs import_gru(Call& call) {
  VKC_ASSIGN(Layer layer, read_layer(call));
  layer.options.linear_before_reset = call.flag("linear_before_reset");
  const RecurrentResult result = gru(call.input(0), layer.weights, layer.options);
  return {result.output, result.hidden};
}

Outputs import_lstm(Call& call) {
  VKC_ASSIGN(Layer layer, read_layer(call));
  layer.options.cell = call.optional_input(6);
  layer.weights.peepholes = call.optional_input(7);
  layer.options.couples_gates = call.flag("input_forget");
  const RecurrentResult result = lstm(call.input(0), layer.weights, layer.options);
  return {result.output, result.hidden, result.cell};
}

constexpr Operator recurrent_rows[] = {
    {"GRU", 3, import_gru},
    {"LSTM", 1, import_lstm},
    {"RNN", 1, import_rnn},
};

}  // namespace

Operators recurrent_operators() { return recurrent_rows; }

}  // namespace vkc::onnx

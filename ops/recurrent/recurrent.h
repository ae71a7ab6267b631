#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// The part of an RNN, GRU or LSTM layer that must run step by step. With T steps, B sequences, D directions,
/// H units and G gates in ONNX's order, the inputs are:
///
///   gates [T, B, D, G·H]      what the layer's input and its biases add to each gate
///   weights [D, G·H, H + 1]   for the hidden state; the last column is a bias, or for an LSTM the peephole
///   lengths [B]               integers; from its length on, a sequence keeps its state and gives zeros
///   hidden [D, B, H]          the first state
///   cell [D, B, H]            the same, for an LSTM only
///
/// The outputs are every hidden state [T, D, B, H], and then the last states.
struct Recurrent {
  enum class Cell { plain, gru, lstm };
  static constexpr std::array<std::string_view, 3> cell_names = {"plain", "gru", "lstm"};
  enum class Direction { forward, reverse, both };
  static constexpr std::array<std::string_view, 3> direction_names = {"forward", "reverse", "both"};

  struct Activation {
    /// In the order of shaders/recurrent/activate.glsl.
    enum class Kind {
      sigmoid,
      tanh,
      relu,
      affine,
      leaky_relu,
      thresholded_relu,
      scaled_tanh,
      hard_sigmoid,
      elu,
      softsign,
      softplus
    };
    static constexpr auto kind_names = std::to_array<std::string_view>(
        {"sigmoid", "tanh", "relu", "affine", "leaky_relu", "thresholded_relu", "scaled_tanh", "hard_sigmoid",
         "elu", "softsign", "softplus"});

    Kind kind = Kind::tanh;
    double alpha = 0, beta = 0;

    friend bool operator==(const Activation&, const Activation&) = default;
  };

  Cell cell = Cell::lstm;
  Direction direction = Direction::forward;
  /// For the gates, for the new value, and for an LSTM's cell on its way out. A plain cell uses the first.
  std::array<Activation, 3> activations = {{{Activation::Kind::sigmoid}}};
  double clip = 0;             ///< If above 0, a bound on the magnitude of each gate before its activation.
  bool couples_gates = false;  ///< An LSTM's forget gate is 1 minus its input gate.
  bool linear_before_reset = false;  ///< A GRU resets the weighted state, not the state itself.

  int64_t gate_count() const { return cell == Cell::lstm ? 4 : cell == Cell::gru ? 3 : 1; }
  size_t state_count() const { return cell == Cell::lstm ? 2 : 1; }
  int64_t direction_count() const { return direction == Direction::both ? 2 : 1; }

  static constexpr std::string_view name = "Recurrent";
  void fields(Fields& field) {
    field("cell", cell, cell_names);
    field("direction", direction, direction_names);
    for (size_t i = 0; i < activations.size(); ++i) {
      const std::string number = std::to_string(i);
      field("activation" + number, activations[i].kind, Activation::kind_names);
      field("alpha" + number, activations[i].alpha);
      field("beta" + number, activations[i].beta);
    }
    field("clip", clip);
    field("couples_gates", couples_gates);
    field("linear_before_reset", linear_before_reset);
  }
  Result<Types> infer(TypeSpan inputs) const;
  Result<Tensors> reference(TensorSpan inputs, TypeSpan outputs) const;
  Status lower(GpuCall& call) const;
};

}  // namespace vkc::op

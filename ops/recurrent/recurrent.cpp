#include "recurrent/recurrent.h"

#include <cmath>
#include <numeric>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

double activate(const Recurrent::Activation& activation, double x) {
  using enum Recurrent::Activation::Kind;
  const auto [kind, alpha, beta] = activation;
  switch (kind) {
    case sigmoid: return 1 / (1 + std::exp(-x));
    case tanh: break;
    case relu: return max_keeping_nan(x, 0);
    case affine: return alpha * x + beta;
    case leaky_relu: return x < 0 ? alpha * x : x;
    case thresholded_relu: return x > alpha ? x : 0;
    case scaled_tanh: return alpha * std::tanh(beta * x);
    case hard_sigmoid: return std::clamp(alpha * x + beta, 0.0, 1.0);
    case elu: return x < 0 ? alpha * std::expm1(x) : x;
    case softsign: return x / (1 + std::abs(x));
    case softplus: return max_keeping_nan(x, 0) + std::log1p(std::exp(-std::abs(x)));
  }
  return std::tanh(x);
}

/// One step of one sequence in one direction.
struct RecurrentStep {
  const Recurrent& op;
  const double* gates;
  const double* weights;
  Floats hidden;

  const double* row(size_t gate, size_t unit) const {
    return weights + (gate * hidden.size() + unit) * (hidden.size() + 1);
  }
  double fed(size_t gate, size_t unit) const { return gates[gate * hidden.size() + unit]; }
  /// `last` is what the last column multiplies.
  double weighted(size_t gate, size_t unit, const Floats& state, double last = 1) const {
    return std::inner_product(state.begin(), state.end(), row(gate, unit),
                              row(gate, unit)[state.size()] * last);
  }
  double clipped(size_t activation, double x) const {
    return activate(op.activations[activation], op.clip > 0 ? std::clamp(x, -op.clip, op.clip) : x);
  }
  double opened(size_t gate, size_t unit, double last = 1, size_t activation = 0) const {
    return clipped(activation, fed(gate, unit) + weighted(gate, unit, hidden, last));
  }

  void run_plain(double* next) const {
    for (size_t unit = 0; unit < hidden.size(); ++unit) next[unit] = opened(0, unit);
  }

  void run_gru(double* next) const {
    Floats reset = hidden;
    for (size_t unit = 0; unit < hidden.size(); ++unit) reset[unit] *= opened(1, unit);
    for (size_t unit = 0; unit < hidden.size(); ++unit) {
      const double past =
          op.linear_before_reset ? opened(1, unit) * weighted(2, unit, hidden) : weighted(2, unit, reset);
      const double update = opened(0, unit);
      next[unit] = (1 - update) * clipped(1, fed(2, unit) + past) + update * hidden[unit];
    }
  }

  void run_lstm(double* next, double* cell) const {
    for (size_t unit = 0; unit < hidden.size(); ++unit) {
      const double input = opened(0, unit, cell[unit]);
      const double forget = op.couples_gates ? 1 - input : opened(2, unit, cell[unit]);
      cell[unit] = forget * cell[unit] + input * opened(3, unit, 0, 1);
      next[unit] = opened(1, unit, cell[unit]) * activate(op.activations[2], cell[unit]);
    }
  }
};

}  // namespace

Result<Types> Recurrent::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 3 + state_count()));
  VKC_TRY(check_float(inputs[0]));
  VKC_TRY(check_rank("gates", inputs[0], 4));
  VKC_TRY(check_rank("a first state", inputs[3], 3));
  const Dim& steps = inputs[0].dims[0];
  const Dim& sequences = inputs[0].dims[1];
  const Dim& units = inputs[3].dims[2];
  const Dim rows = units * gate_count();
  VKC_TRY(check_shape("gates", inputs[0], {steps, sequences, direction_count(), rows}));
  VKC_TRY(check_shape("weights", inputs[1], {direction_count(), rows, units + 1}));
  VKC_TRY(check_shape("sequence lengths", inputs[2], {sequences}));
  VKC_TRY(check_integer("sequence lengths", inputs[2]));
  Types outputs = {{inputs[0].dtype, {steps, direction_count(), sequences, units}}};
  for (const TensorType& state : inputs.subspan(3)) {
    outputs.push_back({state.dtype, {direction_count(), sequences, units}});
    VKC_TRY(check_shape("a first state", state, outputs.back().dims));
    VKC_TRY(check_same_dtype(Types{inputs[0], inputs[1], state}));
  }
  return outputs;
}

Result<Tensors> Recurrent::reference(TensorSpan inputs, TypeSpan outputs) const {
  const int64_t steps = inputs[0].shape()[0];
  const auto [directions, sequences, units] = split_at(inputs[3].shape(), 1);
  const int64_t rows = gate_count() * units;
  const Floats gates = to_doubles(inputs[0]);
  const Floats weights = to_doubles(inputs[1]);
  const Ints lengths = to_ints(inputs[2]);
  std::vector<Floats> results = {Floats(steps * inputs[3].size())};
  for (const Tensor& state : inputs.subspan(3)) results.push_back(to_doubles(state));

  for (int64_t line = 0; line < directions * sequences; ++line) {
    const int64_t way = line / sequences;
    const int64_t sequence = line % sequences;
    const int64_t length = std::min(lengths[sequence], steps);
    double* hidden = &results[1][line * units];
    for (int64_t i = 0; i < length; ++i) {
      const int64_t time = direction == Direction::reverse || way == 1 ? length - 1 - i : i;
      const RecurrentStep step = {*this, &gates[((time * sequences + sequence) * directions + way) * rows],
                                  &weights[way * rows * (units + 1)], Floats(hidden, hidden + units)};
      switch (cell) {
        case Cell::plain: step.run_plain(hidden); break;
        case Cell::gru: step.run_gru(hidden); break;
        case Cell::lstm: step.run_lstm(hidden, &results[2][line * units]); break;
      }
      std::copy_n(hidden, units, &results[0][time * inputs[3].size() + line * units]);
    }
  }

  Tensors tensors;
  for (size_t i = 0; i < outputs.size(); ++i) {
    VKC_ASSIGN(tensors.emplace_back(), make_tensor(outputs[i].dtype, to_shape(outputs[i].dims), results[i]));
  }
  return tensors;
}

}  // namespace vkc::op

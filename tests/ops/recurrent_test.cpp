#include "recurrent/recurrent.h"

#include "cases.h"

namespace vkc {
namespace {

/// Lengths run from 0 to past the end.
void add_recurrent(Cases& cases, const op::Recurrent& op, int64_t steps, int64_t sequences, int64_t units) {
  cases.add(case_name(op, {steps, sequences, units}), [=](Example& e) {
    const int64_t directions = op.direction_count();
    const int64_t rows = op.gate_count() * units;
    Values inputs = {e.input({steps, sequences, directions, rows}),
                     e.constant({directions, rows, units + 1}, {f32, -0.3, 0.3}),
                     e.input({sequences}, {i32, 0, static_cast<double>(steps + 2)})};
    for (size_t i = 0; i < op.state_count(); ++i) inputs.push_back(e.input({directions, sequences, units}));
    const Values outputs = BuilderState::of(inputs[0])->apply(op, inputs);
    for (size_t i = 1; i < outputs.size(); ++i) e.output(outputs[i]);
    return outputs[0];
  });
}

}  // namespace

void add_recurrent_cases(Cases& cases) {
  using enum op::Recurrent::Cell;
  using enum op::Recurrent::Direction;
  using enum op::Recurrent::Activation::Kind;
  add_recurrent(cases, {lstm, both}, 5, 6, 67);
  add_recurrent(cases, {lstm, forward}, 0, 2, 3);
  add_recurrent(cases, {lstm, reverse, {{{hard_sigmoid, 0.3, 0.4}, {elu, 0.7}, {softsign}}}, 0.8, true}, 4, 5,
                3);
  add_recurrent(cases, {lstm, forward, {{{softplus}, {leaky_relu, 0.2}, {scaled_tanh, 0.9, 1.2}}}}, 3, 5, 2);
  add_recurrent(cases, {gru, both}, 4, 5, 35);
  add_recurrent(cases,
                {.cell = gru,
                 .activations = {{{affine, 0.2, 0.4}, {thresholded_relu, 0.1}}},
                 .linear_before_reset = true},
                3, 5, 4);
  add_recurrent(cases, {plain, both, {{{relu}}}}, 6, 5, 1);
}

}  // namespace vkc

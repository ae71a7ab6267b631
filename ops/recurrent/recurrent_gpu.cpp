#include "gpu/call.h"
#include "gpu/tuning.h"
#include "recurrent/recurrent.h"
#include "reduce/rows.h"
#include "shaders/recurrent_step.h"

namespace vkc::op {
namespace {

/// All but the bindings and what changes from step to step.
shaders::RecurrentStep step_launch(const Recurrent& op, const Shape& history) {
  shaders::RecurrentStep launch = {
      .constants = {.gates = narrow(op.gate_count()),
                    .couples_gates = op.couples_gates,
                    .linear_before_reset = op.linear_before_reset},
      .push = {.steps = narrow(history[0]),
               .directions = narrow(history[1]),
               .sequences = narrow(history[2]),
               .units = narrow(history[3]),
               .first_reversed = op.direction == Recurrent::Direction::reverse ? 0 : 1,
               .limit = static_cast<float>(op.clip)}};
  for (size_t i = 0; i < op.activations.size(); ++i) {
    launch.constants.activation[i] = static_cast<int32_t>(op.activations[i].kind);
    launch.push.alphas[i] = static_cast<float>(op.activations[i].alpha);
    launch.push.betas[i] = static_cast<float>(op.activations[i].beta);
  }
  return launch;
}

}  // namespace

Status Recurrent::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  const View gates = contiguous_view_of(plan, call.input(0));
  const View weights = contiguous_view_of(plan, call.input(1));
  const View lengths = contiguous_view_of(plan, call.input(2));
  const Shape& state_shape = call.input(3).shape;
  const int64_t steps = gates.shape[0];
  const int64_t units = state_shape[2];
  const int64_t size = element_count(state_shape);

  // One binding holds the history, two hidden states that take turns, and the cell.
  const View states = plan.allocate(Shape{steps + 3, state_shape[0], state_shape[1], units});
  const auto state = [&](int64_t slot) {
    return View{states.resource, states.start + (steps + slot) * size, state_shape,
                row_major_strides(state_shape)};
  };
  call.output().view = states.sliced(0, 0, steps);
  for (size_t i = 0; i < state_count(); ++i) {
    copy(plan, call.input(3 + i), state(i == 0 ? 0 : 2));
    call.outputs[1 + i]->view = state(i == 0 ? steps % 2 : 2);
  }

  shaders::RecurrentStep launch = step_launch(*this, call.output().shape);
  launch.bindings = {.states = states.resource,
                     .fed = gates.resource,
                     .weights = weights.resource,
                     .lengths = lengths.resource};
  launch.push.states_start = narrow(states.start);
  launch.push.fed_start = narrow(gates.start);
  launch.push.weights_start = narrow(weights.start);
  launch.push.lengths_start = narrow(lengths.start);
  const int32_t team = team_size(plan.tuning(), size, units, true);
  launch.constants.team_size = team;
  plan.need_loop_iterations(2 * div_up(units, team));
  shaders::RecurrentStep reset = launch;
  reset.constants.only_resets = true;
  for (int64_t step = 0; step < steps && plan.status(); ++step) {
    launch.push.step_number = reset.push.step_number = narrow(step);
    if (cell == Cell::gru && !linear_before_reset) plan.dispatch(reset, size * team);
    plan.dispatch(launch, size * team, 2 * size * units * gate_count());
  }
  return {};
}

}  // namespace vkc::op

// One step of an RNN, GRU or LSTM, for every direction and sequence; see ops/recurrent/recurrent.h. A team
// owns one unit, with a gate in each lane, so each element of the hidden state is loaded once for all gates.
//
// A GRU that resets its state before weighting it needs every unit's reset gate first. A dispatch with
// ONLY_RESETS leaves the reset state where an LSTM has its cell.
#version 450
#include "common/grid.glsl"
#include "common/linear.glsl"
#include "recurrent/activate.glsl"

#define PARTIAL vec4
vec4 join(const vec4 a, const vec4 b) { return a + b; }
#include "reduce/team.glsl"

layout(push_constant) uniform Push {
  int states_start;
  int fed_start;
  int weights_start;
  int lengths_start;
  int steps;
  int directions;
  int sequences;
  int units;
  int first_reversed;  // Directions from this one on run backward.
  int step_number;
  float limit;
  float alphas[3];
  float betas[3];
} p;

layout(constant_id = 32) const int GATES = 4;
layout(constant_id = 33) const bool COUPLES_GATES = false;
layout(constant_id = 34) const bool LINEAR_BEFORE_RESET = false;
layout(constant_id = 35) const bool ONLY_RESETS = false;
layout(constant_id = 36) const int ACTIVATION_0 = 0;
layout(constant_id = 37) const int ACTIVATION_1 = 1;
layout(constant_id = 38) const int ACTIVATION_2 = 1;

// [steps + 3, directions, sequences, units]: the history, two hidden states that take turns, and the cell.
layout(binding = 0) buffer states_block { float states[]; };
DECLARE_LINEAR_SOURCE(1, fed);
DECLARE_LINEAR_SOURCE(2, weights);
DECLARE_LINEAR_SOURCE(3, lengths);

float clipped(const float x) { return p.limit > 0.0 ? keep_nan(vec4(x), vec4(clamp(x, -p.limit, p.limit))).x : x; }
float gate(const float x) { return activate(ACTIVATION_0, p.alphas[0], p.betas[0], clipped(x)); }
float candidate(const float x) { return activate(ACTIVATION_1, p.alphas[1], p.betas[1], clipped(x)); }

// Lanes: update, reset, candidate.
float gru(const vec4 own, const vec4 past, const float hidden) {
  const float update = gate(own.x + past.x);
  const float kept = LINEAR_BEFORE_RESET ? gate(own.y + past.y) * past.z : past.z;
  return (1.0 - update) * candidate(own.z + kept) + update * hidden;
}

// Lanes: input, output, forget, candidate.
float lstm(const vec4 sums, const vec4 peepholes, const int cell_at) {
  const float before = states[cell_at], admitted = gate(sums.x + peepholes.x * before);
  const float retained = COUPLES_GATES ? 1.0 - admitted : gate(sums.z + peepholes.z * before);
  const float cell = retained * before + admitted * candidate(sums.w);
  states[cell_at] = cell;
  return gate(sums.y + peepholes.y * cell) * activate(ACTIVATION_2, p.alphas[2], p.betas[2], cell);
}

vec4 weights_at(const int at) { return uintBitsToFloat(LOAD_QUAD(weights, at, p.units * (p.units + 1), GATES)); }

void main() {
  const int size = p.directions * p.sequences * p.units;
  const bool exists = team_index() < uint(size);
  uint index = min(team_index(), uint(size - 1));
  const int place = p.states_start + int(index);
  const int unit = take_digit(index, p.units), sequence = take_digit(index, p.sequences), direction = int(index);
  const int hidden_at = place + (p.steps + p.step_number % 2) * size, cell_at = place + (p.steps + 2) * size;
  const int row = p.weights_start + (direction * GATES * p.units + unit) * (p.units + 1);

  vec4 sums = vec4(0.0);
  for (int k = team_member(); k < p.units; k += TEAM_SIZE) {
    vec4 state = vec4(states[hidden_at - unit + k]);
    if (GATES == 3 && !LINEAR_BEFORE_RESET && !ONLY_RESETS) state.z = states[cell_at - unit + k];
    sums = fma(weights_at(row + k), state, sums);
  }
  sums = join_team(sums);
  if (!exists || team_member() != 0) return;

  const int time = direction >= p.first_reversed ? p.steps - 1 - p.step_number : p.step_number;
  const int fed_at = p.fed_start + ((time * p.sequences + sequence) * p.directions + direction) * GATES * p.units + unit;
  const vec4 own = uintBitsToFloat(LOAD_QUAD(fed, fed_at, p.units, GATES)), last = weights_at(row + p.units);
  float hidden = states[hidden_at];
  if (ONLY_RESETS) {
    states[cell_at] = gate(own.y + sums.y + last.y) * hidden;
    return;
  }

  const bool within_length = time < int(lengths[p.lengths_start + sequence]);
  if (within_length) {
    if (GATES == 1) hidden = gate(own.x + sums.x + last.x);
    if (GATES == 3) hidden = gru(own, sums + last, hidden);
    if (GATES == 4) hidden = lstm(own + sums, last, cell_at);
  }
  states[place + (p.steps + 1 - p.step_number % 2) * size] = hidden;
  states[place + time * size] = within_length ? hidden : 0.0;
}

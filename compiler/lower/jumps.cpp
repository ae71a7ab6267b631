#include "lower/jumps.h"

#include "control/control.h"
#include "shaders/store_row.h"

namespace vkc {
namespace {

using GpuTensors = std::vector<GpuTensor>;

/// Ends a segment, and gives its number. The jump leads to the next segment until it is told otherwise.
size_t end_segment(PlanBuilder& builder, const View* condition) {
  Plan& plan = builder.plan();
  const size_t number = plan.jumps.size();
  Jump& jump = plan.jumps.emplace_back(Jump{plan.dispatches.size(), std::nullopt, number + 1, number + 1});
  if (condition != nullptr) {
    plan.resources[condition->resource].role = Resource::Role::host;
    jump.condition = {boolean, {}, condition->resource, condition->start};
  }
  return number;
}

GpuTensors arguments_of(const GpuCall& call) {
  GpuTensors arguments;
  for (const GpuTensor* input : call.inputs) arguments.push_back(*input);
  return arguments;
}

void fill(PlanBuilder& plan, GpuTensor& source, const View& result) {
  if (!source.is_empty()) copy(plan, source, result);
}

std::vector<View> allocate_outputs(const GpuCall& call) {
  std::vector<View> views;
  for (GpuTensor* output : call.outputs) views.push_back(allocate_view(call.plan, *output));
  return views;
}

Status lower_if(const Node& node, GpuCall& call, const LowerBody& lower_body) {
  PlanBuilder& plan = call.plan;
  const std::vector<View> outputs = allocate_outputs(call);
  const View condition = plan.allocate(Shape());
  fill(plan, call.input(), condition);
  const size_t fork = end_segment(plan, &condition);
  std::array<size_t, 2> ends = {};
  for (size_t branch = 0; branch < ends.size(); ++branch) {
    VKC_ASSIGN(GpuTensors results, lower_body(*node.bodies[branch], arguments_of(call)));
    plan.describe("If results", node.origins);
    for (size_t i = 0; i < outputs.size(); ++i) fill(plan, results[i], outputs[i]);
    ends[branch] = end_segment(plan, nullptr);
  }
  plan.plan().jumps[fork].otherwise = ends[0] + 1;
  plan.plan().jumps[ends[0]].next = ends[1] + 1;
  return {};
}

void store_row(PlanBuilder& plan, GpuTensor& row, const View& position, const View& stack) {
  if (element_count(stack.shape) == 0) return;
  const View source = contiguous_view_of(plan, row);
  const int64_t length = element_count(row.shape);
  const shaders::StoreRow launch = {
      .bindings = {.result = stack.resource, .source = source.resource, .position = position.resource},
      .push = {.result_start = narrow(stack.start),
               .source_start = narrow(source.start),
               .position_start = narrow(position.start),
               .rows = narrow(stack.shape[0]),
               .row_length = narrow(length)}};
  plan.dispatch(launch, div_up(length, 4));
}

/// A result may be a view of any state, so those are set aside before the first state is overwritten.
void update_states(PlanBuilder& plan, std::span<GpuTensor> results, std::span<const View> states) {
  std::vector<size_t> changed;
  for (size_t i = 0; i < states.size(); ++i) {
    const std::optional<View> view = results[i].view;
    const auto holds_it = [&](const View& state) { return view && state.resource == view->resource; };
    if (holds_it(states[i]) && view->start == states[i].start && view->is_contiguous()) continue;
    changed.push_back(i);
    if (std::none_of(states.begin(), states.end(), holds_it)) continue;
    const View aside = plan.allocate(results[i].shape);
    fill(plan, results[i], aside);
    results[i] = tensor_of(results[i].dtype, aside);
  }
  for (const size_t i : changed) fill(plan, results[i], states[i]);
}

Status lower_loop(const Node& node, size_t state_count, GpuCall& call, const LowerBody& lower_body) {
  PlanBuilder& plan = call.plan;
  const std::vector<View> outputs = allocate_outputs(call);
  const std::span states = std::span(outputs).first(state_count);
  GpuTensors arguments = arguments_of(call);
  for (size_t i = 0; i < state_count; ++i) {
    fill(plan, call.input(i), states[i]);
    arguments[i] = tensor_of(arguments[i].dtype, states[i]);
  }
  for (const View& stack : std::span(outputs).subspan(state_count))
    copy(plan, plan.upload(Shape(stack.shape.size(), 1), {0}).broadcast(stack.shape), stack);
  const size_t entry = end_segment(plan, &states[op::Loop::condition]);
  VKC_ASSIGN(GpuTensors results, lower_body(*node.bodies[0], std::move(arguments)));
  plan.describe("Loop results", node.origins);
  for (size_t i = state_count; i < outputs.size(); ++i)
    store_row(plan, results[i], states[op::Loop::iteration], outputs[i]);
  update_states(plan, results, states);
  const size_t end = end_segment(plan, &states[op::Loop::condition]);
  plan.plan().jumps[entry].otherwise = end + 1;
  plan.plan().jumps[end].next = entry + 1;
  return {};
}

}  // namespace

Status lower_with_bodies(const Node& node, GpuCall& call, const LowerBody& lower_body) {
  const auto* loop = node.op.as<op::Loop>();
  return loop != nullptr ? lower_loop(node, loop->states, call, lower_body)
                         : lower_if(node, call, lower_body);
}

}  // namespace vkc

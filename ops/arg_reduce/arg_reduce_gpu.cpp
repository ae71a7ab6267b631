#include "arg_reduce/arg_reduce.h"
#include "gpu/call.h"
#include "gpu/tuning.h"
#include "reduce/rows.h"
#include "shaders/arg_reduce.h"
#include "shaders/arg_reduce_planes.h"

namespace vkc::op {
namespace {

/// Past this one invocation per pixel is a long loop, and teams do better.
constexpr int64_t most_packed_channels = 4096;

template <class Launch>
Launch ranked_launch(const ArgReduce& op, DType dtype) {
  return {.constants = {.smallest = op.kind == ArgReduce::Kind::min,
                        .element = element_kind(dtype),
                        .last_of_ties = op.last_of_ties}};
}

void choose_among_channels(PlanBuilder& plan, shaders::ArgReducePlanes launch, GpuTensor& input,
                           const View& result) {
  const Resampling read = input.resampling ? *input.resampling : Resampling{packed_of(plan, input)};
  const Extent extent = Extent::of(input.shape);
  launch.bindings = {.result = result.resource,
                     .source = read.source.resource,
                     .weights = plan.upload({std::ssize(read.table)}, read.table).resource};
  launch.constants.resizes = input.resampling.has_value();
  launch.constants.blends = read.blends;
  launch.push = {.source = read.source.planes(),
                 .size = {narrow(extent.width), narrow(extent.height)},
                 .result_start = narrow(result.start),
                 .images = narrow(extent.images),
                 .channels = narrow(extent.channels)};
  plan.need_loop_iterations(extent.slices() + 1);
  plan.dispatch(launch, element_count(result.shape));
}

/// Elements or final positions; or, between passes, keys with their positions `positions` words on.
struct Candidates {
  View view;
  int64_t positions = 0;
};

Candidates allocate_candidates(PlanBuilder& plan, int64_t count) {
  return {plan.allocate(Shape{2, count}), count};
}

void choose(PlanBuilder& plan, shaders::ArgReduce launch, const Candidates& source, const AxisSplit& split,
            const Candidates& result) {
  const RowPass pass(plan.tuning(), split);
  const Candidates target = pass.parts == 1 ? result : allocate_candidates(plan, pass.result_size());
  launch.constants.reads_candidates = source.positions > 0;
  launch.constants.writes_candidates = target.positions > 0;
  launch.push.source_positions = narrow(source.positions);
  launch.push.result_positions = narrow(target.positions);
  pass.dispatch(plan, launch, source.view, target.view);
  if (pass.parts > 1) choose(plan, launch, target, pass.result(), result);
}

/// For a source above the device's binding limit: as many whole rows at a time as fit, or else a stretch
/// of the rows at a time, with one more pass to choose among the stretches.
void choose_in_windows(PlanBuilder& plan, shaders::ArgReduce launch, const View& source,
                       const AxisSplit& split, const View& result) {
  const auto [outer, length, inner] = split;
  const int64_t stretch = std::clamp<int64_t>(plan.max_window_words() / inner, 1, length);
  const int64_t stretches = div_up(length, stretch);
  const int64_t blocks = std::max<int64_t>(plan.max_window_words() / (length * inner), 1);
  const Candidates winners =
      stretches == 1 ? Candidates{result} : allocate_candidates(plan, outer * stretches * inner);
  for (int64_t block = 0; block < outer; block += blocks) {
    for (int64_t first = 0; first < length; first += stretch) {
      const AxisSplit part = {std::min(blocks, outer - block), std::min(stretch, length - first), inner};
      Candidates target = winners;
      target.view.start += (block * stretches + first / stretch) * inner;
      launch.push.first_position = narrow(first);
      const View window =
          plan.window(source, (block * length + first) * inner, part.outer * part.length * inner);
      choose(plan, launch, {window}, part, target);
    }
  }
  if (stretches > 1) choose(plan, launch, winners, {outer, stretches, inner}, {result});
}

}  // namespace

Status ArgReduce::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  GpuTensor& input = call.input();
  const View result = allocate_view(plan, call.output());
  if (input.resampling || (input.packed && axis == 1 && input.shape[1] <= most_packed_channels)) {
    choose_among_channels(plan, ranked_launch<shaders::ArgReducePlanes>(*this, input.dtype), input, result);
    return {};
  }

  const View source = contiguous_view_of(plan, input);
  const auto launch = ranked_launch<shaders::ArgReduce>(*this, input.dtype);
  const AxisSplit split = split_at(source.shape, axis);
  if (element_count(source.shape) <= plan.max_window_words()) {
    choose(plan, launch, {source}, split, {result});
  } else {
    choose_in_windows(plan, launch, source, split, result);
  }
  return {};
}

}  // namespace vkc::op

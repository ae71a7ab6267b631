#include "arg_reduce/arg_reduce.h"
#include "gpu/call.h"
#include "gpu/tuning.h"
#include "reduce/rows.h"
#include "resize/resampling.h"
#include "shaders/arg_reduce.h"
#include "shaders/arg_reduce_columns.h"
#include "shaders/arg_reduce_planes.h"
#include "shaders/arg_reduce_texels.h"

namespace vkc::op {
namespace {

/// Past this one invocation per pixel is a long loop, and teams do better.
constexpr int64_t longest_walk = 4096;

template <class Launch>
Launch ranked_launch(const ArgReduce& op, DType dtype) {
  return {.constants = {.smallest = op.kind == ArgReduce::Kind::min,
                        .element = element_kind(dtype),
                        .last_of_ties = op.last_of_ties}};
}

void choose_among_channels(PlanBuilder& plan, const ArgReduce& op, const Resampled& read,
                           const View& result) {
  auto launch = ranked_launch<shaders::ArgReducePlanes>(op, f32);
  const Extent& extent = read.extent;
  launch.bindings = {.result = result.resource, .weights = read.upload_table(plan)};
  launch.push = {.size = {narrow(extent.width), narrow(extent.height)},
                 .result_start = narrow(result.start),
                 .images = narrow(extent.images),
                 .channels = narrow(extent.channels)};
  read.bind(launch);
  plan.need_loop_iterations(extent.slices() + 1);
  plan.dispatch(launch, element_count(result.shape));
}

template <class Launch>
void dispatch_columns(PlanBuilder& plan, Launch launch, const View& source, const AxisSplit& split,
                      int64_t tiles, const View& result) {
  launch.bindings = {.result = result.resource, .source = source.resource};
  launch.push = {.source_start = narrow(source.start),
                 .source_end = narrow(source.start + split.outer * split.length * split.inner),
                 .result_start = narrow(result.start),
                 .outer = narrow(split.outer),
                 .rows = narrow(split.length),
                 .inner = narrow(split.inner),
                 .tiles = narrow(tiles)};
  plan.dispatch(launch, split.outer * tiles);
}

/// Whether there are enough short columns to keep the device busy, at four to an invocation.
bool suits_columns(const Tuning& tuning, const AxisSplit& split) {
  return split.inner >= 4 && split.length <= longest_walk &&
         split.outer * div_up(split.inner, 4) >= tuning.busy_invocations;
}

void choose_down_columns(PlanBuilder& plan, const ArgReduce& op, DType dtype, const View& source,
                         const AxisSplit& split, const View& result) {
  constexpr int64_t texel_tile = int64_t{4} * shaders::ArgReduceTexels::Constants().quads;
  const int64_t words = round_up(source.start + element_count(source.shape), 4) - source.start;
  const bool fits =
      words + resource_alignment <= std::min(4 * plan.device().max_texels, plan.max_window_words());
  if (plan.tuning().planes != Storage::texel_buffer || !is_float(dtype) || !fits ||
      split.inner < texel_tile) {
    const auto launch = ranked_launch<shaders::ArgReduceColumns>(op, dtype);
    return dispatch_columns(plan, launch, source, split, div_up(split.inner, 4), result);
  }
  auto launch = ranked_launch<shaders::ArgReduceTexels>(op, dtype);
  launch.constants.inner_remainder = narrow(split.inner % 4);
  // The last texel may reach into the padding after the resource, and the first tile before its row.
  dispatch_columns(plan, launch, plan.window(source, 0, words), split, div_up(split.inner + 3, texel_tile),
                   result);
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

bool ranks_resized(const ArgReduce& op, const Resize& resize, const Shape& source) {
  Shape pixels = to_shape(resize.sizes);
  const int64_t classes = std::exchange(pixels[op.axis], source[op.axis]);
  return pixels != source && source[op.axis] > 0 &&
         (classes <= longest_walk || element_count(pixels) / source[op.axis] >= longest_walk);
}

Status rank_resized(GpuCall& call, const ArgReduce& op, const Resize& resize, GpuTensor& source) {
  PlanBuilder& plan = call.plan;
  if (is_float(source.dtype)) {
    const Resampled read = Resampled::of(plan, resize, source, op.axis);
    choose_among_channels(plan, op, read, allocate_view(plan, call.output()));
    return {};
  }
  // Other types are only ever picked, so the classes can be picked in their place.
  const auto is_ranked = [&](int64_t axis) { return axis == op.axis; };
  GpuTensor scores = tensor_of(source.dtype, resize_along(plan, resize, source, is_ranked));
  GpuTensor classes = {op.index_type, scores.shape};
  const int64_t count = std::exchange(classes.shape[op.axis], 1);
  GpuCall ranking = {plan, {&scores}, {&classes}};
  VKC_TRY(op.lower(ranking));
  Resize picking = resize;
  picking.extrapolation = op.last_of_ties ? static_cast<double>(count - 1) : 0;
  call.output().view = resize_along(plan, picking, classes, std::not_fn(is_ranked));
  return {};
}

Status ArgReduce::lower(GpuCall& call) const {
  PlanBuilder& plan = call.plan;
  GpuTensor& input = call.input();
  const View result = allocate_view(plan, call.output());
  if (input.packed && axis == 1 && input.shape[1] <= longest_walk) {
    choose_among_channels(plan, *this, {packed_of(plan, input)}, result);
    return {};
  }

  const View source = contiguous_view_of(plan, input);
  const auto launch = ranked_launch<shaders::ArgReduce>(*this, input.dtype);
  const AxisSplit split = split_at(source.shape, axis);
  if (element_count(source.shape) > plan.max_window_words()) {
    choose_in_windows(plan, launch, source, split, result);
  } else if (suits_columns(plan.tuning(), split)) {
    choose_down_columns(plan, *this, input.dtype, source, split, result);
  } else {
    choose(plan, launch, {source}, split, {result});
  }
  return {};
}

}  // namespace vkc::op

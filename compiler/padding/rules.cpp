// How each primitive honours counts. One that has no rule here is refused when a size of it depends on data.
#include <cmath>

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "compact/compact.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/text.h"
#include "cumulate/cumulate.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "gather_elements/gather_elements.h"
#include "grid_sample/grid_sample.h"
#include "iota/iota.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "padding/counts.h"
#include "pool/pool.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "roi_align/roi_align.h"
#include "sample_image/sample_image.h"
#include "scatter/scatter.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "suppress/suppress.h"
#include "to_source/to_source.h"
#include "top_k/top_k.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

Value refuse_counted(const CountedNode& node) {
  Words shapes;
  for (const Padded& input : node.inputs) shapes.push_back(to_string(input.dims));
  return fail(
      node.counts.fault,
      unsupported("{} cannot run on the GPU where these sizes depend on data: {} to {}; pad the data to "
                  "a fixed size first, or use the CPU back end",
                  node.op.name(), join(shapes), to_string(node.outputs[0].dims)));
}

/// The lowest or highest value of the type, as the GPU holds it.
double extreme(DType dtype, bool highest) {
  if (is_float(dtype)) return highest ? HUGE_VAL : -HUGE_VAL;
  const double count =
      dtype == boolean ? 2 : std::ldexp(1, static_cast<int>(std::min<size_t>(8 * size_of(dtype), 32)));
  const double lowest = is_signed_integer(dtype) ? -count / 2 : 0;
  return highest ? lowest + count - 1 : lowest;
}

void require_entries(const CountedNode& node, const Dim& size) {
  node.counts.require_at_most(min(element_count(node.outputs[0].dims), 1), size,
                              "it needs at least one entry, and for this data there is none");
}

/// `x` with its leading axes broadcast to `dims`, other than those of size 1, which kernels broadcast.
Padded spread(Counts& counts, Padded x, std::span<const Dim> dims) {
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    if (x.dims[axis] == 1 || x.dims[axis] == dims[axis]) continue;
    const Value size = counts.value(x.dims[axis]);
    counts.require(equal(size, 1) | equal(size, counts.value(dims[axis])),
                   fmt::format("for this data the size {} does not broadcast to {}", x.dims[axis].to_string(),
                               dims[axis].to_string()));
    x.value = take(x.value, minimum(counts.positions(dims[axis]), size - 1), axis);
    x.dims[axis] = dims[axis];
  }
  return x;
}

/// `x`, whose sizes must equal `dims` on every axis but `free_axis`.
Padded matched(Counts& counts, const Padded& x, Dims dims, int64_t free_axis) {
  dims[free_axis] = x.dims[free_axis];
  for (size_t axis = 0; axis < dims.size(); ++axis) counts.require_equal(x.dims[axis], dims[axis]);
  return {counts.fit(x.value, dims), dims};
}

Value padded(const op::DimValue& op, const CountedNode& node) {
  Values sizes;
  for (const Dim& size : op.values) sizes.push_back(cast(node.counts.value(size), i64));
  return stack(sizes, 0);
}

Value padded(const op::Iota& op, const CountedNode& node) {
  return cast(node.counts.positions(op.length), op.dtype);
}

Value padded(const op::Transpose& op, const CountedNode& node) { return apply(op, {node.inputs[0].value}); }

Value padded(const op::Map& op, const CountedNode& node) {
  Values operands;
  for (const Padded& input : node.inputs)
    operands.push_back(spread(node.counts, input, node.outputs[0].dims).value);
  return vkc::apply(op, operands);
}

Value padded(const op::Broadcast& op, const CountedNode& node) {
  return broadcast_to(spread(node.counts, node.inputs[0], op.dims).value, node.counts.capacities(op.dims));
}

/// For each element of a padded tensor of sizes `to`, where the same element lies in one of sizes `from`.
Value sources_of_reshape(Counts& counts, const Dims& from, const Dims& to) {
  Value number = counts.value(0);
  for (const Dim& size : to) number = unsqueeze(number * counts.value(size), {-1}) + counts.positions(size);
  Value source = number;
  Dim true_stride = 1;
  Dim padded_stride = 1;
  // Each step along an axis skips the garbage of the axis after it.
  for (size_t axis = from.size(); axis-- > 1;) {
    true_stride = true_stride * from[axis];
    const Dim skipped = (counts.capacity(from[axis]) - from[axis]) * padded_stride;
    if (skipped != 0) source = source + number / counts.value(true_stride) * counts.value(skipped);
    padded_stride = padded_stride * counts.capacity(from[axis]);
  }
  return source;
}

/// Only the axes between those that both shapes start and end with take any work.
Value padded(const op::Reshape& op, const CountedNode& node) {
  Counts& counts = node.counts;
  Dims from = node.inputs[0].dims;
  Dims to = op.dims;
  counts.require_equal(element_count(from), element_count(to));
  std::erase(from, Dim(1));
  std::erase(to, Dim(1));
  Dim outer = 1;
  Dim inner = 1;
  while (!from.empty() && !to.empty() && from.front() == to.front()) {
    outer = outer * counts.capacity(from.front());
    from.erase(from.begin());
    to.erase(to.begin());
  }
  for (; !from.empty() && !to.empty() && from.back() == to.back(); from.pop_back(), to.pop_back())
    inner = inner * counts.capacity(from.back());

  const auto has_no_gaps = [](const Dims& dims) {
    return dims.empty() || is_static({dims.begin() + 1, dims.end()});
  };
  const Value flat = reshape(node.inputs[0].value, {outer, element_count(counts.capacities(from)), inner});
  const Dim room = element_count(counts.capacities(to));
  const Value moved = has_no_gaps(from) && has_no_gaps(to)
                          ? counts.fit(flat, {outer, room, inner})
                          : take(flat, reshape(sources_of_reshape(counts, from, to), {room}), 1);
  return reshape(moved, counts.capacities(op.dims));
}

Value padded(const op::Slice& op, const CountedNode& node) {
  Counts& counts = node.counts;
  Value x = node.inputs[0].value;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Dim& start = op.starts[axis];
    const int64_t step = op.steps[axis];
    const Dim reach = step > 0 ? start + (op.sizes[axis] - 1) * step + 1 : start + 1;
    const Dim& length = node.inputs[0].dims[axis];
    if (!provably_less_equal(reach, length))
      counts.require_at_most(reach * min(op.sizes[axis], 1), length,
                             "for this data it reads past the end of an axis");
    if (start.is_static() && step > 0) {
      x = slice(x, axis, start, start + counts.capacity(op.sizes[axis]) * step, step);
    } else if (is_static({start, op.sizes[axis], length}) && start.value() >= 0) {
      x = slice(flip(slice(x, axis, 0, start + 1), axis), axis, 0, op.sizes[axis] * -step, -step);
    } else if (x.dim(axis) != 0) {
      const Value picks = counts.positions(op.sizes[axis]) * counts.value(step) + counts.value(start);
      x = apply(op::Gather{axis}, {x, picks});
    }
  }
  return x;
}

Value padded(const op::Concat& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const Dims& dims = node.outputs[0].dims;
  Values parts;
  Value picks;
  Dim end = 0;
  for (const Padded& input : node.inputs) {
    parts.push_back(matched(counts, input, dims, op.axis).value);
    const Dim& size = input.dims[op.axis];
    end = end + size;
    if (size.is_static() || parts.size() == node.inputs.size()) continue;
    const Value positions = counts.positions(dims[op.axis]);
    const Value skipped =
        where(less(positions, counts.value(end)), 0, counts.value(counts.capacity(size) - size));
    picks = (picks.valid() ? picks : positions) + skipped;
  }
  const Value whole = concat(parts, op.axis);
  return picks.valid() ? take(whole, picks, op.axis) : whole;
}

Value padded(const op::Pad& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const auto& [data, dims] = node.inputs[0];
  const Value& fill = node.inputs[1].value;
  Value x = data;
  op::Pad fixed = op;
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    if (is_static({dims[axis], op.before[axis], op.after[axis]})) continue;
    if (op.before[axis] == 0 && op.after[axis] == 0) continue;
    if (op.mode != op::Pad::Mode::constant) return refuse_counted(node);
    fixed.before[axis] = fixed.after[axis] = 0;
    const Value picks = counts.positions(node.outputs[0].dims[axis]) - counts.value(op.before[axis]);
    const Value is_data = less_equal(0, picks) & less(picks, counts.value(dims[axis]));
    Dims one_more(data.rank(), 0);
    one_more[axis] = 1;
    const Value last = counts.value(x.dim(axis));
    x = take(pad(x, Dims(data.rank(), 0), one_more, fill), where(is_data, picks, last), axis);
  }
  return apply(fixed, {x, fill});
}

/// Indices that count from the true end of an axis of `size`, and are clamped to it.
Value indices_within(const CountedNode& node, const Value& indices, const Dim& size) {
  if (size.is_static()) return indices;
  require_entries(node, size);
  const Value count = node.counts.value(size);
  if (!is_signed_integer(indices.dtype())) return minimum(cast(indices, u32), cast(count - 1, u32));
  const Value given = cast(indices, i32);
  return clip(where(less(given, 0), given + count, given), 0, count - 1);
}

Value padded(const op::Gather& op, const CountedNode& node) {
  const Padded& data = node.inputs[0];
  return apply(op, {data.value, indices_within(node, node.inputs[1].value, data.dims[op.axis])});
}

Value padded(const op::GatherElements& op, const CountedNode& node) {
  const Padded data = matched(node.counts, node.inputs[0], node.outputs[0].dims, op.axis);
  const Padded indices = matched(node.counts, node.inputs[1], node.outputs[0].dims, op.axis);
  return apply(op, {data.value, indices_within(node, indices.value, data.dims[op.axis])});
}

/// An update at a negative index is left out, and one past the true end lands in the garbage.
Value padded(const op::Scatter& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const Dims& dims = node.outputs[0].dims;
  const Padded indices = {cast(node.inputs[1].value, i32), node.inputs[1].dims};
  const Padded updates = matched(counts, node.inputs[2], dims, op.axis);
  Dims wanted = dims;
  wanted[op.axis] = indices.dims[0];
  counts.require_equal(updates.dims[op.axis], indices.dims[0]);
  return apply(op, {node.inputs[0].value, counts.masked(indices, 0, -1), counts.fit(updates.value, wanted)});
}

Value padded(const op::Reduce& op, const CountedNode& node) {
  using Kind = op::Reduce::Kind;
  Padded x = node.inputs[0];
  const DType dtype = x.value.dtype();
  const Dim count = element_count(permuted(x.dims, op.axes));
  const bool picks_one = op.kind == Kind::max || op.kind == Kind::min;
  const double identity = picks_one ? extreme(dtype, op.kind == Kind::min) : op.kind == Kind::product ? 1 : 0;
  // Over nothing the answer would be an end of the 64-bit range, which the GPU cannot hold.
  if (picks_one && (dtype == i64 || dtype == u64)) require_entries(node, count);
  for (const int64_t axis : op.axes) x.value = node.counts.masked(x, axis, identity);
  if (op.kind != Kind::mean || count.is_static()) return apply(op, {x.value});
  const DType wide = is_float(dtype) ? f32 : is_signed_integer(dtype) ? i32 : u32;
  return cast(sum(cast(x.value, wide), op.axes, true) / cast(node.counts.value(max(count, 1)), wide), dtype);
}

Value padded(const op::ArgReduce& op, const CountedNode& node) {
  const Padded& x = node.inputs[0];
  const Dim& size = x.dims[op.axis];
  require_entries(node, size);
  const double loser = extreme(x.value.dtype(), op.kind == op::ArgReduce::Kind::min);
  // The filling wins only a tie with every true element, which the last of those should have won.
  return minimum(apply(op, {node.counts.masked(x, op.axis, loser)}),
                 cast(node.counts.value(size - 1), op.index_type));
}

Value padded(const op::Softmax& op, const CountedNode& node) {
  return apply(op, {node.counts.masked(node.inputs[0], op.axis, -HUGE_VAL)});
}

Value padded(const op::Cumulate& op, const CountedNode& node) {
  return apply(op,
               {node.counts.masked(node.inputs[0], op.axis, op.kind == op::Cumulate::Kind::product ? 1 : 0)});
}

/// The filling ranks last, and loses its ties by coming later.
Values padded(op::TopK op, const CountedNode& node) {
  Counts& counts = node.counts;
  const Padded& x = node.inputs[0];
  const DType dtype = x.value.dtype();
  counts.require_at_most(op.k, x.dims[op.axis], "for this data there are fewer entries than it must pick");
  op.k = min(counts.capacity(op.k), x.value.dim(op.axis));
  const double loser = is_float(dtype) && !op.largest ? NAN : extreme(dtype, !op.largest);
  return counts.apply(op, {counts.masked(x, op.axis, loser)});
}

Values padded(const op::Compact& op, const CountedNode& node) {
  return node.counts.apply(op, {node.counts.masked(node.inputs[0], 0, 0)});
}

Values padded(const op::Suppress& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const Padded& candidates = node.inputs[1];
  const Padded boxes = matched(counts, node.inputs[0], {candidates.dims[0], candidates.dims[2], 4}, 2);
  const Value most = cast(counts.value(op.room), f32);
  const Value limits = minimum(node.inputs[2].value, stack({counts.builder().scalar(HUGE_VAL), most}, 0));
  return counts.apply(op::Suppress{counts.capacity(op.room)},
                      {boxes.value, counts.masked(candidates, 2, -1), limits});
}

Value padded(const op::MatMul& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const int64_t rank = std::ssize(node.outputs[0].dims);
  const auto batch = std::span(node.outputs[0].dims).first(rank - 2);
  const Padded left = spread(counts, node.inputs[0], batch);
  Padded right = spread(counts, node.inputs[1], batch);
  Dims wanted = right.dims;
  wanted[rank - 2] = left.dims[rank - 1];
  right = matched(counts, right, wanted, rank - 1);
  return apply(op, {counts.masked(left, rank - 1, 0), counts.masked(right, rank - 2, 0)});
}

/// For a primitive that treats each position along the first `axes` axes of its first input by itself.
Value batched(const CountedNode& node, int64_t axes) {
  Values inputs;
  for (const Padded& input : node.inputs) {
    if (!is_static({input.dims.begin() + (inputs.empty() ? axes : 0), input.dims.end()}))
      return refuse_counted(node);
    inputs.push_back(input.value);
  }
  return is_static(dims_in(node.op)) ? vkc::apply(node.op, inputs) : refuse_counted(node);
}

Value padded(const op::Conv& /*op*/, const CountedNode& node) { return batched(node, 1); }
Value padded(const op::ConvTranspose& /*op*/, const CountedNode& node) { return batched(node, 1); }
Value padded(const op::Pool& /*op*/, const CountedNode& node) { return batched(node, 2); }

Value padded(const op::GridSample& op, const CountedNode& node) {
  const auto& [x, dims] = node.inputs[0];
  Dims grid = node.inputs[1].dims;
  if (!is_static({dims.begin() + 2, dims.end()}) || !grid.back().is_static()) return refuse_counted(node);
  node.counts.require_equal(grid[0], dims[0]);
  grid[0] = dims[0];
  return apply(op, {x, node.counts.fit(node.inputs[1].value, grid)});
}

/// Empty boxes take the least time.
Value padded(const op::RoiAlign& op, const CountedNode& node) {
  Counts& counts = node.counts;
  const Padded& x = node.inputs[0];
  if (!is_static({x.dims[0], x.dims[2], x.dims[3]})) return refuse_counted(node);
  const Dim& count = node.inputs[1].dims[0];
  const Padded boxes = matched(counts, node.inputs[1], {count, 4}, 0);
  counts.require_equal(node.inputs[2].dims[0], count);
  return apply(op, {x.value, counts.masked(boxes, 0, 0), counts.fit(node.inputs[2].value, {count})});
}

/// Only the boxes may be counted. Those past the count are made empty, so that they read no pixel.
Values crops_of_boxes(const CountedNode& node) {
  Values inputs = {node.counts.masked(node.inputs[0], 0, 0)};
  for (const Padded& input : std::span(node.inputs).subspan(1)) {
    if (!is_static(input.dims)) return {refuse_counted(node)};
    inputs.push_back(input.value);
  }
  return is_static(dims_in(node.op)) ? node.counts.apply(node.op, inputs) : Values{refuse_counted(node)};
}

Values padded(const op::SampleImage& /*op*/, const CountedNode& node) { return crops_of_boxes(node); }
Values padded(const op::PlaceImage& /*op*/, const CountedNode& node) { return crops_of_boxes(node); }

Value padded(const op::ToSource& op, const CountedNode& node) {
  const Padded& x = node.inputs[0];
  const Dim& crops = node.inputs[1].dims[0];
  Dims wanted = x.dims;
  if (crops != 1) wanted[0] = crops;
  return apply(op, {matched(node.counts, x, wanted, x.value.rank() - 1).value, node.inputs[1].value,
                    node.inputs[2].value});
}

Value padded(op::Resize op, const CountedNode& node) {
  using enum op::Resize::Coordinates;
  const auto& [x, dims] = node.inputs[0];
  const bool shifts = op.coordinates == tf_crop_and_resize || op.coordinates == tf_half_pixel_for_nn;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (is_static({dims[axis], op.sizes[axis]})) continue;
    if (shifts || dims[axis] != op.sizes[axis] || (!op.scales.empty() && op.scales[axis] != 1))
      return refuse_counted(node);
  }
  op.sizes = node.counts.capacities(op.sizes);
  return apply(op, {x});
}

template <class Op, class... Others>
Values apply_rule(const CountedNode& node) {
  if (const Op* op = node.op.as<Op>()) return Values{padded(*op, node)};
  if constexpr (sizeof...(Others) > 0) return apply_rule<Others...>(node);
  return {refuse_counted(node)};
}

}  // namespace

Values pad_node(const CountedNode& node) {
  using namespace op;
  return apply_rule<ArgReduce, Broadcast, Compact, Concat, Conv, ConvTranspose, Cumulate, DimValue, Gather,
                    GatherElements, GridSample, Iota, Map, MatMul, Pad, PlaceImage, Pool, Reduce, Reshape,
                    Resize, RoiAlign, SampleImage, Scatter, op::Slice, Softmax, Suppress, ToSource, TopK,
                    Transpose>(node);
}

}  // namespace vkc

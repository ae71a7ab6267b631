// Operators that select, or make room around, parts of a tensor.
#include "bounds.h"
#include "builder/control_flow.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Going backwards from before the first element, ONNX starts at that element where Python gives nothing.
Dim backward_start(const Dim& start, const Dim& size) {
  return provably_less_equal(start, -max_elements) ? 0 : max(start + is_negative(start) * size, 0);
}

/// `start` and `end` are int64 scalars.
Value slice_by_data(const Value& x, int64_t axis, const Value& start, const Value& end, int64_t step) {
  if (step == 0) return fail(x, invalid("the step must not be 0"));
  const Value size = dim_scalar(x, x.dim(axis), i64);
  const auto position = [&](const Value& bound, int lowest) {
    const Value held = clip(bound, -max_elements, max_elements);
    return clip(where(less(held, 0), held + size, held), lowest, step > 0 ? size : size - 1);
  };
  const auto stride = static_cast<double>(std::clamp(step, -max_elements, max_elements));
  const Value first = position(start, 0);
  const Value span = step > 0 ? position(end, 0) - first : first - position(end, -1);
  const Value count = where(greater(span, 0), (span - 1) / std::abs(stride) + 1, 0);
  const Dim length = counted_size(count, ceil_div(x.dim(axis), static_cast<int64_t>(std::abs(stride))));
  return take(x, arange(Builder::of(x), length, i64) * stride + first, axis);
}

Outputs import_slice_by_data(Call& call) {
  Value x = call.input(0);
  const Value starts = cast(call.input(1), i64);
  const Value ends = cast(call.input(2), i64);
  if (starts.rank() != 1 || starts.dims() != ends.dims() || !provably_less_equal(starts.dim(0), x.rank()) ||
      !is_static(starts.dims()))
    return invalid("expected a start and an end for each sliced axis, found shapes {} and {}",
                   to_string(starts.dims()), to_string(ends.dims()));
  const int64_t count = starts.dim(0).value();
  VKC_ASSIGN(
      const Axes axes,
      resolve_axes(call.ints_attribute_or_input("axes", 3, 10).value_or(axis_range(0, count)), x.rank()));
  const Ints steps = call.ints_attribute_or_input("steps", 4, 10).value_or(Ints(count, 1));
  if (std::ssize(axes) != count || std::ssize(steps) != count)
    return invalid("expected {} axes and steps, found {} and {}", count, axes.size(), steps.size());
  for (int64_t i = 0; i < count; ++i)
    x = slice_by_data(x, axes[i], reshape(slice(starts, 0, i, i + 1), {}),
                      reshape(slice(ends, 0, i, i + 1), {}), steps[i]);
  return x;
}

Outputs import_slice(Call& call) {
  if (call.opset() >= 10 && (is_counted_bound(call.input(1)) || is_counted_bound(call.input(2))))
    return import_slice_by_data(call);
  Value x = call.input(0);
  const Dims starts = call.attribute_or_input("starts", 1, 10).value_or(Dims());
  const Dims ends = call.attribute_or_input("ends", 2, 10).value_or(Dims());
  VKC_ASSIGN(
      const Axes axes,
      resolve_axes(call.ints_attribute_or_input("axes", 3, 10).value_or(axis_range(0, std::ssize(starts))),
                   x.rank()));
  const Ints steps = call.ints_attribute_or_input("steps", 4, 10).value_or(Ints(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size()) {
    return invalid("expected as many ends, axes and steps as the {} starts, found {}, {} and {}",
                   starts.size(), ends.size(), axes.size(), steps.size());
  }
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim start = steps[i] < 0 ? backward_start(starts[i], x.dim(axes[i])) : starts[i];
    x = slice(x, axes[i], start, ends[i], steps[i]);
  }
  return x;
}

/// `amounts` are for `axes`: every start, then every end.
Outputs pad_axes(const Value& x, const Axes& axes, const Dims& amounts, const Operand& fill, PadMode mode) {
  if (amounts.size() != 2 * axes.size())
    return invalid("expected {} pads, found {}", 2 * axes.size(), amounts.size());
  Dims before(x.rank(), 0);
  Dims after(x.rank(), 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    before[axes[i]] = amounts[i];
    after[axes[i]] = amounts[axes.size() + i];
  }
  return pad(x, before, after, fill, mode);
}

Outputs import_pad(Call& call) {
  constexpr std::array<std::string_view, 4> mode_names = {"constant", "reflect", "edge", "wrap"};
  const Value x = call.input(0);
  const Dims amounts = call.attribute_or_input("pads", 1, 11).value_or(Dims());
  VKC_ASSIGN(
      const Axes axes,
      resolve_axes(call.ints_attribute_or_input("axes", 3, 18).value_or(axis_range(0, x.rank())), x.rank()));
  Operand fill = 0;
  if (call.opset() < 11) {
    fill = call.real("value", 0);
  } else if (const std::optional<Value> given = call.optional_input(2);
             given && element_count(given->dims()) != 0) {
    fill = *given;
  }
  return pad_axes(x, axes, amounts, fill, static_cast<PadMode>(call.choice("mode", mode_names, 0)));
}

Outputs import_center_crop_pad(Call& call) {
  const Value x = call.input(0);
  const Dims sizes = call.dims_of(call.input(1), "shape");
  VKC_ASSIGN(const Axes axes,
             resolve_axes(call.attribute<Ints>("axes").value_or(axis_range(0, x.rank())), x.rank()));
  if (sizes.size() != axes.size()) return invalid("expected {} sizes, found {}", axes.size(), sizes.size());
  Dims before;
  Dims after;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim growth = sizes[i] - x.dim(axes[i]);
    before.push_back(floor_div(growth + is_negative(growth), 2));
    after.push_back(growth - before.back());
  }
  return pad_axes(x, axes, joined({before, after}), 0, PadMode::constant);
}

/// Takes `rows` of `x`, whose first `count` axes are seen as one.
Value take_rows(const Value& x, int64_t count, const Value& rows) {
  const Dims flat = joined({{element_count(dims_between(x, 0, count))}, dims_between(x, count, x.rank())});
  return take(reshape(x, flat), rows, 0);
}

/// 0, 1, 2... in the shape `dims`.
Value numbered(Call& call, const Dims& dims) {
  return reshape(arange(call.builder(), element_count(dims), i64), dims);
}

Outputs import_gather_nd(Call& call) {
  const Value x = call.input(0);
  const Value indices = cast(call.input(1), i64);
  const int64_t batch = call.integer("batch_dims", 0);
  const Dim depth = indices.dim(-1);
  if (batch < 0 || batch >= indices.rank() || !provably_less_equal(depth + batch, x.rank()) ||
      !depth.is_static()) {
    return invalid("indices of shape {} with {} batch axes do not index data of shape {}",
                   to_string(indices.dims()), batch, to_string(x.dims()));
  }
  Value rows = aligned_at(numbered(call, dims_between(x, 0, batch)), 0, indices.rank() - 1);
  for (int64_t i = 0; i < depth.value(); ++i) {
    const Value size = dim_scalar(x, x.dim(batch + i), i64);
    const Value index = squeeze(slice(indices, -1, i, i + 1), {-1});
    rows = rows * size + where(less(index, 0), index + size, index);
  }
  return take_rows(x, batch + depth.value(),
                   broadcast_to(rows, dims_between(indices, 0, indices.rank() - 1)));
}

Outputs import_reverse_sequence(Call& call) {
  const int64_t batch_axis = call.integer("batch_axis", 1);
  const int64_t time_axis = call.integer("time_axis", 0);
  if (batch_axis < 0 || batch_axis > 1 || time_axis != 1 - batch_axis) {
    return invalid("expected batch and time on axes 0 and 1, found {} and {}", batch_axis, time_axis);
  }
  const Value x = move_axis(call.input(0), batch_axis, 0);
  const Value lengths = unsqueeze(call.input(1), {1});
  const Value times = arange(call.builder(), x.dim(1), i64);
  const Value shifts = where(less(times, lengths), lengths - 1 - times * 2, 0);
  return move_axis(take_rows(x, 2, numbered(call, dims_between(x, 0, 2)) + shifts), 0, batch_axis);
}

/// Each place in the cache looks up its own update, if it has one.
Outputs import_tensor_scatter(Call& call) {
  const Value cache = call.input(0);
  const Value update = call.input(1);
  const int64_t axis = call.axis("axis", -2, cache.rank());
  if (axis == 0) return invalid("expected an axis after the batch axis, found 0");
  Value offsets = arange(call.builder(), cache.dim(axis), i64);
  if (const std::optional<Value> starts = call.optional_input(2))
    offsets = offsets - aligned_at(*starts, 0, axis + 1);
  if (call.choice("mode", {"linear", "circular"}) == "circular") {
    offsets = mod(offsets, dim_scalar(cache, cache.dim(axis), i64));
  }
  if (update.dim(axis) == 0) return cache;
  const Value length = dim_scalar(cache, update.dim(axis), i64);
  const Value nearest = clip(offsets, 0, length - 1);
  const Value rows = unsqueeze(numbered(call, dims_between(update, 0, axis)), {-1}) * length + nearest;
  const Value is_written = aligned_at(with_rank(equal(nearest, offsets), axis + 1), 0, cache.rank());
  return where(is_written, take_rows(update, axis + 1, rows), cache);
}

constexpr Operator indexing_rows[] = {
    {"CenterCropPad", 18, import_center_crop_pad, "`shape` must be known."},
    {"Gather", 1,
     [](Call& call) -> Outputs { return take(call.input(0), call.input(1), call.integer("axis", 0)); },
     "An index that is out of range at run time is clamped."},
    {"GatherND", 11, import_gather_nd, "An index that is out of range at run time reads some other element."},
    {"Pad", 2, import_pad, "`pads` and `axes` must be known."},
    {"ReverseSequence", 10, import_reverse_sequence},
    {"Slice", 1, import_slice,
     "`axes` and `steps` must be known; so must `starts` and `ends`, unless they are computed from data."},
    {"TensorScatter", 24, import_tensor_scatter},
};

}  // namespace

Operators indexing_operators() { return indexing_rows; }

}  // namespace vkc::onnx

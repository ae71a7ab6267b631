// Operators that select, or make room around, parts of a tensor.
#include "bounds.h"
#include "operators/table.h"

namespace vkc::onnx {
namespace {

/// Going backwards from before the first element, ONNX starts at that element where Python gives nothing.
Dim backward_start(const Dim& start, const Dim& size) {
  return provably_less_equal(start, -max_elements) ? 0 : max(start + is_negative(start) * size, 0);
}

Value backward_start(const Value& start, const Dim& size) {
  return maximum(start, -dim_scalar(start, size, i64));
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
    x = slice(x, axes[i], steps[i] < 0 ? backward_start(starts[i], x.dim(axes[i])) : starts[i], ends[i],
              steps[i]);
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
  return center_crop_pad(x, call.attribute<Ints>("axes").value_or(axis_range(0, x.rank())),
                         call.dims_of(call.input(1), "shape"));
}

Outputs import_gather_nd(Call& call) {
  return gather(call.input(0), call.input(1), call.integer("batch_dims", 0));
}

Outputs import_reverse_sequence(Call& call) {
  const int64_t batch_axis = call.integer("batch_axis", 1);
  const int64_t time_axis = call.integer("time_axis", 0);
  if (batch_axis < 0 || batch_axis > 1 || time_axis != 1 - batch_axis) {
    return invalid("expected batch and time on axes 0 and 1, found {} and {}", batch_axis, time_axis);
  }
  return move_axis(reverse_sequences(move_axis(call.input(0), batch_axis, 0), call.input(1)), 0, batch_axis);
}

Outputs import_tensor_scatter(Call& call) {
  const bool wraps = call.choice("mode", {"linear", "circular"}) == "circular";
  return update_cache(call.input(0), call.input(1), call.integer("axis", -2), call.optional_input(2), wraps);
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

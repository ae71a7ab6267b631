#include <cmath>

#include "builder/control_flow.h"
#include "common/shape_rules.h"
#include "compact/compact.h"
#include "suppress/suppress.h"

namespace vkc {
namespace {

/// Unique sorts once for each element of a slice.
constexpr int64_t longest_unique_slice = 256;

Value flattened(const Value& x) { return reshape(x, {element_count(x.dims())}); }

/// The int32 positions in row-major order at which `mask` holds.
Value true_positions(const Value& mask) {
  if (!mask.valid()) return mask;
  const Values found = BuilderState::of(mask)->apply(op::Compact{}, {flattened(mask)});
  return first_along(found.front(), 0, counted_size(found.back(), element_count(mask.dims())));
}

/// For row-major positions in a tensor of `dims`, their coordinate along each axis.
Values coordinates_of(Value positions, const Dims& dims) {
  Values coordinates(dims.size());
  for (size_t axis = dims.size(); axis-- > 0;) {
    const Value size = dim_scalar(positions, dims[axis]);
    coordinates[axis] = axis == 0 ? positions : mod(positions, size);
    positions = positions / size;
  }
  return coordinates;
}

/// take() for positions that are none at all if the axis is empty.
Value take_found(const Value& x, const Value& positions, int64_t axis) {
  return x.dim(axis) == 0 ? x : take(x, positions, axis);
}

Value ascending_order(const Value& x) { return top_k(x, x.dim(0), 0, {.largest = false}).indices; }

/// The stable order of a matrix's rows, by sorting on each column from the last to the first.
Value row_order(const Value& rows) {
  Value order = arange(Builder::of(rows), rows.dim(0));
  for (int64_t column = rows.dim(1).value(); column-- > 0;) {
    const Value keys = flattened(slice(rows, 1, column, column + 1));
    order = take(order, ascending_order(take(keys, order, 0)), 0);
  }
  return order;
}

/// The numbers of the boxes, best first, with -1 for those that do not pass the threshold.
Value candidates_of(const Value& scores, const std::optional<Operand>& threshold) {
  if (!threshold) return top_k(scores, scores.dim(2), 2).indices;
  const Value least = cast(reshape(value_of(*threshold, scores, f32, "non_max_suppression"), {}), f32);
  // NaN would sort first.
  const TopKResult sorted = top_k(where(greater(scores, least), scores, -HUGE_VAL), scores.dim(2), 2);
  return where(greater(sorted.values, least), sorted.indices, -1);
}

}  // namespace

Value nonzero(const Value& x) {
  const Value positions = true_positions(cast(x, boolean));
  if (x.rank() == 0) return filled(x, {0, positions.dim(0)}, 0, i64);
  return cast(stack(coordinates_of(positions, x.dims()), 0), i64);
}

Value compress(const Value& x, const Value& mask, int64_t axis) {
  VKC_ASSIGN_OR_REFUSE(x, "compress", axis, resolve_axis(axis, x.rank()));
  if (mask.dtype() != boolean || mask.rank() != 1) {
    return refuse(
        x, "compress",
        invalid("expected a boolean vector to select by, found {}", to_string(types_of({mask})[0])));
  }
  return take_found(x, true_positions(slice(mask, 0, 0, x.dim(axis))), axis);
}

UniqueResult unique(const Value& x, int64_t axis, bool sorted) {
  VKC_ASSIGN_OR_REFUSE(x, "unique", axis, resolve_axis(axis, x.rank()));
  const Dim length = x.dim(axis);
  const Value slices = move_axis(x.dtype() == boolean ? cast(x, i32) : x, axis, 0);
  const Dim width = element_count(dims_between(slices, 1, x.rank()));
  if (!width.is_static() || width.value() > longest_unique_slice) {
    return {refuse(x, "unique",
                   unsupported("expected slices of a fixed size up to {}, found {} along axis {} of shape {}",
                               longest_unique_slice, width.to_string(), axis, to_string(x.dims())))};
  }
  const Builder builder = Builder::of(x);
  const Value order = row_order(reshape(slices, {length, width}));
  const Value rows = take(reshape(slices, {length, width}), order, 0);
  const Value places = arange(builder, length);
  const Value is_new = equal(places, 0) | ~amin(equal(rows, take(rows, places - 1, 0)), {1});
  const Value starts = true_positions(is_new);
  const Value bounds = concat({starts, reshape(dim_scalar(x, length), {1})}, 0);
  Value counts = take(bounds, arange(builder, starts.dim(0)) + 1, 0) - starts;
  Value firsts = take_found(order, starts, 0);
  Value inverse = take(cumsum(cast(is_new, i32), 0) - 1, ascending_order(order), 0);
  if (!sorted) {
    const Value by_occurrence = ascending_order(firsts);
    firsts = take(firsts, by_occurrence, 0);
    counts = take(counts, by_occurrence, 0);
    inverse = take(ascending_order(by_occurrence), inverse, 0);
  }
  return {take_found(x, firsts, axis), cast(firsts, i64), cast(inverse, i64), cast(counts, i64)};
}

Value non_max_suppression(const Value& boxes, const Value& scores, const SuppressionOptions& options) {
  constexpr std::string_view call = "non_max_suppression";
  if (boxes.rank() != 3 || scores.rank() != 3 || differ(boxes.dim(0), scores.dim(0)) ||
      differ(boxes.dim(1), scores.dim(2)) || differ(boxes.dim(2), 4)) {
    return refuse(boxes, call,
                  invalid("expected boxes [images, N, 4] and scores [images, classes, N], found {} and {}",
                          to_string(boxes.dims()), to_string(scores.dims())));
  }
  const auto limit = [&](const Operand& operand) {
    return reshape(cast(value_of(operand, boxes, f32, call), f32), {1});
  };
  const Value most = limit(options.max_per_class.value_or(max_elements));
  Dim room = scores.dim(2);
  if (const std::optional<double> known = uniform_value(most); known && *known < max_elements)
    room = min(room, static_cast<int64_t>(std::max(*known, 0.0)));

  const Values corners = split(reshape(cast(boxes, f32), {scores.dim(0), scores.dim(2), 4}), 2, {2, 2});
  const Values kept = BuilderState::of(boxes)->apply(
      op::Suppress{room}, {concat({minimum(corners[0], corners[1]), maximum(corners[0], corners[1])}, 2),
                           candidates_of(cast(scores, f32), options.score_threshold),
                           concat({limit(options.iou_threshold), most}, 0)});
  const Value positions =
      true_positions(less(arange(Builder::of(boxes), room), unsqueeze(kept.back(), {-1})));
  Values columns = coordinates_of(positions, {scores.dim(0), scores.dim(1), room});
  columns[2] = take_found(flattened(kept.front()), positions, 0);
  return cast(stack(columns, 1), i64);
}

}  // namespace vkc

#include "builder/indices.h"
#include "common/shape_rules.h"
#include "core/elements.h"
#include "gather_elements/gather_elements.h"
#include "scatter/scatter.h"
#include "top_k/top_k.h"

namespace vkc {
namespace {

TensorType type_of(const Value& x) { return {x.dtype(), x.dims()}; }

/// The axis counted from the start, if `indices` can index `x` element by element along it.
Result<int64_t> resolve_indexed_axis(const Value& x, const Value& indices, int64_t axis) {
  VKC_ASSIGN(axis, resolve_axis(axis, x.rank()));
  VKC_TRY(check_integer("indices", type_of(indices)));
  VKC_TRY(check_rank("indices", type_of(indices), x.rank()));
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other == axis || !is_positive(indices.dim(other) - x.dim(other))) continue;
    return invalid("indices of shape {} are larger than the data, of shape {}, on axis {}",
                   to_string(indices.dims()), to_string(x.dims()), other);
  }
  VKC_TRY(check_constant_indices(indices, x.dim(axis)));
  return axis;
}

/// How many axes of `x` the coordinates in `indices` are for.
Result<int64_t> coordinate_count(const Value& x, const Value& indices, const Value& updates) {
  VKC_TRY(check_integer("indices", type_of(indices)));
  const Dim count = indices.rank() == 0 ? 0 : indices.dim(-1);
  if (!is_positive(count) || count.value() > x.rank()) {
    return invalid("expected indices with 1 to {} coordinates on their last axis, found shape {}", x.rank(),
                   to_string(indices.dims()));
  }
  const Dims expected =
      joined({dims_between(indices, 0, indices.rank() - 1), dims_between(x, count.value(), x.rank())});
  VKC_TRY(check_shape("updates", type_of(updates), expected));
  return count.value();
}

op::Scatter::Kind primitive_kind(ScatterMode mode) {
  switch (mode) {
    case ScatterMode::replace: break;
    case ScatterMode::sum: return op::Scatter::Kind::sum;
    case ScatterMode::product: return op::Scatter::Kind::product;
    case ScatterMode::max: return op::Scatter::Kind::max;
    case ScatterMode::min: return op::Scatter::Kind::min;
  }
  return op::Scatter::Kind::replace;
}

/// `coordinates` are for the first axes of `x`.
Value scatter_at(const Value& x, const std::vector<Value>& coordinates, const Value& updates,
                 ScatterMode mode) {
  const Dims sizes = dims_between(x, 0, std::ssize(coordinates));
  const Dim width = element_count(dims_between(x, std::ssize(coordinates), x.rank()));
  const Value offsets = flat_offsets(coordinates, sizes);
  const Dim count = element_count(offsets.dims());
  const Value rows =
      apply(op::Scatter{primitive_kind(mode)}, {reshape(x, {element_count(sizes), width}),
                                                reshape(offsets, {count}), reshape(updates, {count, width})});
  return reshape(rows, x.dims());
}

}  // namespace

Status check_constant_indices(const Value& indices, const Dim& size) {
  const std::optional<Tensor> constant = indices.constant();
  if (!constant || !size.is_static()) return {};
  for (const int64_t index : to_ints(*constant)) {
    if (index >= -size.value() && index < size.value()) continue;
    return invalid("index {} is out of range for an axis of size {}", index, size.value());
  }
  return {};
}

Value counted_from_start(const Value& indices, const Dim& size) {
  const Value wide = cast(indices, i64);
  return where(less(wide, 0), wide + dim_scalar(wide, size, i64), wide);
}

Value numbered(const Value& near, const Dims& dims) {
  return reshape(arange(Builder::of(near), element_count(dims), i64), dims);
}

Value take_rows(const Value& x, int64_t count, const Value& rows) {
  const Dims flat = joined({{element_count(dims_between(x, 0, count))}, dims_between(x, count, x.rank())});
  return take(reshape(x, flat), rows, 0);
}

Value flat_offsets(const std::vector<Value>& coordinates, const Dims& sizes) {
  Value offsets;
  Value inside;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const Value& coordinate = coordinates[axis];
    const Value size = dim_scalar(coordinate, sizes[axis], coordinate.dtype());
    const Value fits = greater_equal(coordinate, 0) & less(coordinate, size);
    offsets = axis == 0 ? cast(coordinate, i32) : offsets * cast(size, i32) + cast(coordinate, i32);
    inside = axis == 0 ? fits : inside & fits;
  }
  return where(inside, offsets, -1);
}

TopKResult top_k(const Value& x, const Dim& k, int64_t axis, const TopKOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, "top_k", axis, resolve_axis(axis, x.rank()));
  const std::vector<Value> results =
      BuilderState::of(x)->apply(op::TopK{k, axis, options.largest, options.index_type}, {x});
  return {results.front(), results.back()};
}

Value take_along_axis(const Value& x, const Value& indices, int64_t axis) {
  VKC_ASSIGN_OR_REFUSE(x, "take_along_axis", axis, resolve_indexed_axis(x, indices, axis));
  Value reached = x;
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other != axis) reached = slice(reached, other, 0, indices.dim(other));
  }
  return apply(op::GatherElements{axis}, {reached, indices});
}

Value gather(const Value& x, const Value& indices, int64_t batch_axes) {
  const NamedCall call(x, "gather");
  const Dim depth = indices.dim(-1);
  if (batch_axes < 0 || batch_axes >= indices.rank() || !provably_less_equal(depth + batch_axes, x.rank()) ||
      !depth.is_static()) {
    return fail(x, invalid("indices of shape {} with {} batch axes do not index data of shape {}",
                           to_string(indices.dims()), batch_axes, to_string(x.dims())));
  }
  Value rows = aligned_at(numbered(x, dims_between(x, 0, batch_axes)), 0, indices.rank() - 1);
  for (int64_t i = 0; i < depth.value(); ++i) {
    const Dim size = x.dim(batch_axes + i);
    rows = rows * dim_scalar(x, size, i64) + counted_from_start(indices[{ellipsis, i}], size);
  }
  return take_rows(x, batch_axes + depth.value(),
                   broadcast_to(rows, dims_between(indices, 0, indices.rank() - 1)));
}

Value slice(const Value& x, int64_t axis, const Value& start, const Value& stop, int64_t step) {
  const NamedCall call(x, "slice");
  if (step == 0) return fail(x, invalid("the step must not be 0"));
  const Value size = dim_scalar(x, x.dim(axis), i64);
  const auto position = [&](const Value& bound) {
    const Value held = clip(cast(reshape(bound, {}), i64), -max_elements, max_elements);
    return clip(where(held < 0, held + size, held), step > 0 ? 0 : -1, step > 0 ? size : size - 1);
  };
  step = std::clamp(step, -max_elements, max_elements);
  const Value first = position(start);
  const Value span = step > 0 ? position(stop) - first : first - position(stop);
  const Value count = where(span > 0, (span - 1) / static_cast<double>(std::abs(step)) + 1, 0);
  const Dim length = counted_size(count, ceil_div(x.dim(axis), std::abs(step)));
  return take(x, arange(Builder::of(x), length, i64) * static_cast<double>(step) + first, axis);
}

Value put_along_axis(const Value& x, const Value& indices, const Value& updates, int64_t axis,
                     ScatterMode mode) {
  constexpr std::string_view call = "put_along_axis";
  VKC_ASSIGN_OR_REFUSE(x, call, axis, resolve_indexed_axis(x, indices, axis));
  if (const Status fits = check_shape("updates", type_of(updates), indices.dims()); !fits)
    return refuse(x, call, fits);
  std::vector<Value> coordinates;
  for (int64_t along = 0; along < x.rank(); ++along) {
    coordinates.push_back(along == axis
                              ? counted_from_start(indices, x.dim(axis))
                              : aligned_at(arange(Builder::of(x), indices.dim(along)), along, x.rank()));
  }
  return scatter_at(x, coordinates, updates, mode);
}

Value scatter(const Value& x, const Value& indices, const Value& updates, ScatterMode mode) {
  VKC_ASSIGN_OR_REFUSE(x, "scatter", const int64_t count, coordinate_count(x, indices, updates));
  std::vector<Value> coordinates;
  for (int64_t axis = 0; axis < count; ++axis) {
    const Value column = slice(indices, -1, axis, axis + 1);
    if (const Status fits = check_constant_indices(column, x.dim(axis)); !fits)
      return refuse(x, "scatter", fits);
    coordinates.push_back(counted_from_start(column, x.dim(axis)));
  }
  return scatter_at(x, coordinates, updates, mode);
}

}  // namespace vkc

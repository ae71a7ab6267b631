// NumPy's indexing, to read a part of a value and to replace one.
#include "builder/indices.h"
#include "common/shape_rules.h"

namespace vkc {
namespace {

/// What the indices take along one axis: `count` positions, `step` apart, or those in `positions`.
struct Pick {
  Dim first, count;
  int64_t step = 1;
  std::optional<Value> positions;
};

struct Selection {
  std::vector<Pick> picks;  ///< One for each axis.
  Dims dims;                ///< Of the part.

  Dims counts() const {
    Dims sizes;
    for (const Pick& pick : picks) sizes.push_back(pick.count);
    return sizes;
  }
};

template <class Kind>
int64_t count_of(const std::vector<Index>& indices) {
  return std::count_if(indices.begin(), indices.end(),
                       [](const Index& index) { return std::holds_alternative<Kind>(index.entry()); });
}

/// The entries, with whole axes in place of the ellipsis, or at the end.
Result<std::vector<Index::Entry>> spelled_out(const Value& x, const std::vector<Index>& indices) {
  const int64_t ellipses = count_of<Ellipsis>(indices);
  const int64_t named = std::ssize(indices) - ellipses - count_of<NewAxis>(indices);
  if (ellipses > 1) return invalid("expected at most one ellipsis, found {}", ellipses);
  if (count_of<Value>(indices) > 1)
    return unsupported("only one index may be a Value; use gather() or scatter() for several");
  if (named > x.rank()) return invalid("{} indices are too many for shape {}", named, to_string(x.dims()));
  std::vector<Index::Entry> entries;
  for (const Index& index : indices) {
    const bool is_rest = std::holds_alternative<Ellipsis>(index.entry());
    entries.insert(entries.end(), is_rest ? x.rank() - named : 1, is_rest ? Slice{} : index.entry());
  }
  if (ellipses == 0) entries.insert(entries.end(), x.rank() - named, Slice{});
  return entries;
}

Result<Pick> pick_of(const Index::Entry& entry, const Dim& size) {
  if (const auto* range = std::get_if<Slice>(&entry)) {
    const Dim end = range->step > 0 ? max_elements : -max_elements;
    VKC_ASSIGN(const SliceBounds bounds,
               resolve_slice(size, range->start.value_or(range->step > 0 ? 0 : max_elements),
                             range->stop.value_or(end), range->step));
    return Pick{bounds.first, bounds.count, bounds.step};
  }
  if (const auto* positions = std::get_if<Value>(&entry)) {
    if (!is_integer(positions->dtype())) {
      return invalid("expected integers for an index, found {}; for a mask use where() or compress()",
                     name_of(positions->dtype()));
    }
    VKC_TRY(check_constant_indices(*positions, size));
    return Pick{.count = element_count(positions->dims()), .positions = *positions};
  }
  const Dim& position = std::get<Dim>(entry);
  const Dim first = position + is_negative(position) * size;
  if (!provably_less_equal(first, -1) && !provably_less_equal(size, first)) return Pick{first, 1};
  return invalid("index {} is out of range for an axis of size {}", position.to_string(), size.to_string());
}

/// NumPy puts the axes of an array index first when a slice parts it from a position. Refusing that is safer
/// than doing so, or not, unannounced.
Status check_array_index(const std::vector<Index::Entry>& entries) {
  const auto is_array = [](const Index::Entry& entry) {
    return std::holds_alternative<Value>(entry) && std::get<Value>(entry).rank() > 0;
  };
  const auto picks = [](const Index::Entry& entry) {
    return std::holds_alternative<Value>(entry) || std::holds_alternative<Dim>(entry);
  };
  const auto array = std::find_if(entries.begin(), entries.end(), is_array);
  if (array == entries.end()) return {};
  const auto first = std::find_if(entries.begin(), entries.end(), picks);
  const auto gap = std::find_if_not(first, entries.end(), picks);
  const bool is_first_anyway = std::all_of(entries.begin(), array, picks);
  if (is_first_anyway || std::none_of(gap, entries.end(), picks)) return {};
  return unsupported("a slice stands between a position and a Value index; index in two steps");
}

Result<Selection> select(const Value& x, const std::vector<Index>& indices) {
  VKC_ASSIGN(const std::vector<Index::Entry> entries, spelled_out(x, indices));
  VKC_TRY(check_array_index(entries));
  Selection selection;
  for (const Index::Entry& entry : entries) {
    if (std::holds_alternative<NewAxis>(entry)) {
      selection.dims.emplace_back(1);
      continue;
    }
    const size_t axis = selection.picks.size();
    VKC_ASSIGN(Pick pick, pick_of(entry, x.dims()[axis])
                              .with_context(fmt::format("axis {} of shape {}", axis, to_string(x.dims()))));
    if (pick.positions) selection.dims = joined({selection.dims, pick.positions->dims()});
    if (std::holds_alternative<Slice>(entry)) selection.dims.push_back(pick.count);
    selection.picks.push_back(std::move(pick));
  }
  return selection;
}

Value picked(const Value& x, int64_t axis, const Pick& pick) {
  if (pick.positions) return take(x, reshape(*pick.positions, {pick.count}), axis);
  return narrow(x, axis, pick.first, pick.count, pick.step);
}

/// `x` with `update`, which differs from it in size along `axis` alone, at the positions picked.
Value replaced(const Value& x, int64_t axis, const Pick& pick, const Value& update) {
  if (pick.count == 0) return x;
  if (pick.positions) {
    const Value rows =
        scatter(move_axis(x, axis, 0), reshape(*pick.positions, {pick.count, 1}), move_axis(update, axis, 0));
    return move_axis(rows, 0, axis);
  }
  if (pick.step < 0) {
    const Dim last = pick.first + (pick.count - 1) * pick.step;
    return replaced(x, axis, {max(last, 0), pick.count, -pick.step}, flip(update, axis));
  }
  if (pick.step > 1 && pick.count != 1) {
    const Value offsets = arange(Builder::of(x), x.dim(axis)) - dim_scalar(x, pick.first);
    const Value entries = offsets / static_cast<double>(pick.step);
    const Value is_picked = (offsets >= 0) & equal(entries * static_cast<double>(pick.step), offsets) &
                            (entries < dim_scalar(x, pick.count));
    // The entry past the end keeps the lookup valid when a symbolic count turns out to be 0.
    const Value source = pick.count.is_static() ? update : concat({update, x}, axis);
    return where(aligned_at(is_picked, axis, x.rank()), take(source, where(is_picked, entries, 0), axis), x);
  }
  const Dim end = pick.first + pick.count;
  std::vector<Value> pieces = {narrow(x, axis, 0, pick.first), update,
                               narrow(x, axis, end, x.dim(axis) - end)};
  std::erase_if(pieces, [&](const Value& piece) { return piece.valid() && piece.dim(axis) == 0; });
  return reshape(concat(pieces, axis), x.dims());
}

Value replaced_from(const Value& x, int64_t axis, const Selection& selection, const Value& update) {
  if (axis == x.rank()) return update;
  const Pick& pick = selection.picks[axis];
  return replaced(x, axis, pick, replaced_from(picked(x, axis, pick), axis + 1, selection, update));
}

Status check_update(const Value& x, const Selection& selection, const Value& update) {
  if (update.dtype() != x.dtype())
    return invalid("expected {} elements, found {}; cast them", name_of(x.dtype()), name_of(update.dtype()));
  const Result<Dims> both = broadcast_shapes(selection.dims, update.dims());
  const auto fits = [](const Dim& part, const Dim& stretched) { return !differ(part, stretched); };
  if (both && std::equal(selection.dims.begin(), selection.dims.end(), both->begin(), both->end(), fits))
    return {};
  return invalid("shape {} does not broadcast to {}, the part of shape {} that the indices select",
                 to_string(update.dims()), to_string(selection.dims), to_string(x.dims()));
}

}  // namespace

Value part_of(const Value& x, const std::vector<Index>& indices) {
  VKC_ASSIGN_OR_REFUSE(x, "indexing", const Selection selection, select(x, indices));
  Value part = x;
  for (int64_t axis = 0; axis < x.rank() && part.valid(); ++axis)
    part = picked(part, axis, selection.picks[axis]);
  return reshape(part, selection.dims);
}

Value with_part(const Value& x, const std::vector<Index>& indices, const Operand& update) {
  constexpr std::string_view call = "indexed assignment";
  VKC_ASSIGN_OR_REFUSE(x, call, const Selection selection, select(x, indices));
  Value source = value_of(update, x, x.dtype(), call);
  if (!BuilderState::of(Builder::of(x)).accepts(source)) return fail(x, {});
  // As in NumPy, axes of size 1 in front of those of the part do not count.
  while (source.rank() > std::ssize(selection.dims) && source.dim(0) == 1) source = squeeze(source, {0});
  if (const Status fits = check_update(x, selection, source); !fits) return refuse(x, call, fits);
  source = reshape(broadcast_to(source, selection.dims), selection.counts());
  return source.valid() ? replaced_from(x, 0, selection, source) : source;
}

Part Value::operator[](const Index& index) & { return {*this, {index}}; }
Part Value::operator[](std::initializer_list<Index> indices) & { return {*this, indices}; }
Value Value::operator[](const Index& index) const& { return part_of(*this, {index}); }
Value Value::operator[](std::initializer_list<Index> indices) const& { return part_of(*this, indices); }

}  // namespace vkc

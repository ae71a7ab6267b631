#include "broadcast/broadcast.h"
#include "builder/indices.h"
#include "concat/concat.h"
#include "gather/gather.h"
#include "pad/pad.h"
#include "reshape/reshape.h"
#include "slice/slice.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

bool provably_differ(const Dim& a, const Dim& b) { return a != b && (a - b).is_static(); }

Result<Dims> resolve_reshape(const Dims& from, const Dims& to) {
  Dims dims = to;
  const Dim count = element_count(from);
  if (const auto open = std::find(dims.begin(), dims.end(), Dim(-1)); open != dims.end()) {
    *open = 1;
    const Dim rest = element_count(dims);
    if (rest == 0 || std::count(dims.begin(), dims.end(), Dim(-1)) > 0) {
      return invalid("the -1 in shape {} could stand for any size; give the size", to_string(to));
    }
    *open = floor_div(count, rest);
  }
  if (!provably_differ(element_count(dims), count)) return dims;
  return invalid("shape {} has {} elements, which do not make shape {}", to_string(from), count.to_string(),
                 to_string(to));
}

op::Slice whole_slice(const Value& x) { return {Dims(x.rank(), 0), Ints(x.rank(), 1), x.dims()}; }

Value apply_slice(const Value& x, const op::Slice& part) {
  return Primitive(part) == whole_slice(x) ? x : apply(part, {x});
}

Dim clamp_bound(const Dim& bound, const Dim& size, const Dim& low, const Dim& high) {
  // No size reaches these, which is how "to the end" is written.
  if (bound.is_static() && bound.value() >= max_elements) return high;
  if (bound.is_static() && bound.value() <= -max_elements) return low;
  if (bound == size) return high;
  return min(max(bound + is_negative(bound) * size, low), high);
}

Status check_entry_per_axis(std::string_view name, const Dims& entries, const Value& x) {
  if (std::ssize(entries) == x.rank()) return {};
  return invalid("expected {} for each axis of shape {}, found {}", name, to_string(x.dims()),
                 entries.size());
}

op::Pad::Mode primitive_mode(PadMode mode) {
  switch (mode) {
    case PadMode::constant: break;
    case PadMode::reflect: return op::Pad::Mode::reflect;
    case PadMode::edge: return op::Pad::Mode::edge;
    case PadMode::wrap: return op::Pad::Mode::wrap;
  }
  return op::Pad::Mode::constant;
}

Status check_blocks(const Value& x, int64_t block) {
  if (block < 1) return invalid("expected a positive blocksize, found {}", block);
  return x.rank() == 4 ? Status() : invalid("expected data of rank 4, found shape {}", to_string(x.dims()));
}

}  // namespace

Value reshape(const Value& x, Dims dims) {
  VKC_ASSIGN_OR_REFUSE(x, "reshape", dims, resolve_reshape(x.dims(), dims));
  return dims == x.dims() ? x : apply(op::Reshape{std::move(dims)}, {x});
}

Value flatten(const Value& x, int64_t axis) {
  if (axis != x.rank()) {
    VKC_ASSIGN_OR_REFUSE(x, "flatten", axis, resolve_axis(axis, x.rank()));
  }
  return reshape(x,
                 {element_count(dims_between(x, 0, axis)), element_count(dims_between(x, axis, x.rank()))});
}

Value squeeze(const Value& x, const Axes& axes) {
  VKC_ASSIGN_OR_REFUSE(x, "squeeze", Axes removed, resolve_axes(axes, x.rank()));
  std::sort(removed.rbegin(), removed.rend());
  Dims dims = x.dims();
  for (const int64_t axis : removed) {
    if (provably_differ(dims[axis], 1)) {
      return refuse(x, "squeeze",
                    invalid("expected size 1 on axis {} of shape {}", axis, to_string(x.dims())));
    }
    dims.erase(dims.begin() + axis);
  }
  return reshape(x, dims);
}

Value unsqueeze(const Value& x, const Axes& axes) {
  VKC_ASSIGN_OR_REFUSE(x, "unsqueeze", Axes added, resolve_axes(axes, x.rank() + std::ssize(axes)));
  std::sort(added.begin(), added.end());
  Dims dims = x.dims();
  for (const int64_t axis : added) dims.insert(dims.begin() + axis, 1);
  return reshape(x, dims);
}

Value transpose(const Value& x, const Axes& order) {
  if (std::ssize(order) != x.rank()) {
    return refuse(x, "transpose",
                  invalid("expected an order of the {} axes of shape {}, found {}", x.rank(),
                          to_string(x.dims()), to_list(order)));
  }
  VKC_ASSIGN_OR_REFUSE(x, "transpose", const Axes axes, resolve_axes(order, x.rank()));
  return std::is_sorted(axes.begin(), axes.end()) ? x : apply(op::Transpose{axes}, {x});
}

Value move_axis(const Value& x, int64_t from, int64_t to) {
  VKC_ASSIGN_OR_REFUSE(x, "move_axis", from, resolve_axis(from, x.rank()));
  VKC_ASSIGN_OR_REFUSE(x, "move_axis", to, resolve_axis(to, x.rank()));
  Axes order = axis_range(0, x.rank());
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

Value flip(const Value& x, int64_t axis) {
  VKC_ASSIGN_OR_REFUSE(x, "flip", axis, resolve_axis(axis, x.rank()));
  return narrow(x, axis, x.dim(axis) - 1, x.dim(axis), -1);
}

Value broadcast_to(const Value& x, const Dims& dims) {
  const Value aligned = with_rank(x, std::ssize(dims));
  const auto stretches = [](const Dim& from, const Dim& to) {
    return from == 1 || from == to || !from.is_static() || !to.is_static();
  };
  if (!std::equal(aligned.dims().begin(), aligned.dims().end(), dims.begin(), dims.end(), stretches)) {
    return refuse(x, "broadcast_to",
                  invalid("shape {} does not broadcast to {}", to_string(x.dims()), to_string(dims)));
  }
  return aligned.dims() == dims ? aligned : apply(op::Broadcast{dims}, {aligned});
}

Value tile(const Value& x, const Dims& repeats) {
  if (const Status fits = check_entry_per_axis("repeats", repeats, x); !fits) return refuse(x, "tile", fits);
  Dims spaced;
  Dims repeated;
  Dims merged;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (repeats[axis] != 1) {
      spaced.emplace_back(1);
      repeated.push_back(repeats[axis]);
    }
    if (repeats[axis] == 1 || x.dim(axis) != 1) {
      spaced.push_back(x.dim(axis));
      repeated.push_back(x.dim(axis));
    }
    merged.push_back(repeats[axis] * x.dim(axis));
  }
  return reshape(broadcast_to(reshape(x, spaced), repeated), merged);
}

Value narrow(const Value& x, int64_t axis, const Dim& start, const Dim& size, int64_t step) {
  if (!x.valid()) return x;
  op::Slice part = whole_slice(x);
  part.starts[axis] = size == 0 ? 0 : start;
  part.steps[axis] = size == 0 || size == 1 ? 1 : step;
  part.sizes[axis] = size;
  return apply_slice(x, part);
}

Result<SliceBounds> resolve_slice(const Dim& size, const Dim& start, const Dim& stop, int64_t step) {
  if (step == 0) return invalid("the step must not be 0");
  step = std::clamp(step, -max_elements, max_elements);
  const Dim low = step > 0 ? 0 : -1;
  const Dim first = clamp_bound(start, size, low, low + size);
  const Dim end = clamp_bound(stop, size, low, low + size);
  const bool is_crop = step > 0 && is_static({start, stop}) && start.value() >= 0 &&
                       start.value() < max_elements && stop.value() > -max_elements;
  if (is_crop && (start != 0 || stop.value() < 0)) {
    // With the size named only once, the count does not grow exponentially along a chain of crops.
    const Dim reach = stop.value() < 0 ? size + stop : end;
    return SliceBounds{first, ceil_div(max(reach - start, 0), step), step};
  }
  const Dim span = first == 0 && step > 0 ? end : max(step > 0 ? end - first : first - end, 0);
  return SliceBounds{first, ceil_div(span, std::abs(step)), step};
}

Value slice(const Value& x, int64_t axis, const Dim& start, const Dim& stop, int64_t step) {
  VKC_ASSIGN_OR_REFUSE(x, "slice", axis, resolve_axis(axis, x.rank()));
  VKC_ASSIGN_OR_REFUSE(x, "slice", const SliceBounds bounds, resolve_slice(x.dim(axis), start, stop, step));
  return narrow(x, axis, bounds.first, bounds.count, bounds.step);
}

std::vector<Value> split(const Value& x, int64_t axis, const Dims& sizes) {
  const Result<int64_t> along = resolve_axis(axis, x.rank());
  Status status = along.status();
  Dim total;
  for (const Dim& size : sizes) total = total + size;
  if (along && provably_differ(total, x.dim(axis))) {
    status = invalid("the parts add up to {}, but axis {} of shape {} has size {}", total.to_string(), axis,
                     to_string(x.dims()), x.dim(axis).to_string());
  }
  std::vector<Value> parts;
  Dim start;
  for (const Dim& size : sizes) {
    parts.push_back(status ? narrow(x, *along, start, size) : refuse(x, "split", status));
    start = start + size;
  }
  return parts;
}

Value concat(const std::vector<Value>& parts, int64_t axis) {
  if (parts.empty()) return {};
  VKC_ASSIGN_OR_REFUSE(parts[0], "concat", axis, resolve_axis(axis, parts[0].rank()));
  return parts.size() == 1 ? parts[0] : vkc::apply(op::Concat{axis}, parts);
}

Value stack(const std::vector<Value>& parts, int64_t axis) {
  std::vector<Value> slabs;
  slabs.reserve(parts.size());
  for (const Value& part : parts) slabs.push_back(unsqueeze(part, {axis}));
  return concat(slabs, axis);
}

Value take(const Value& x, const Value& indices, int64_t axis) {
  VKC_ASSIGN_OR_REFUSE(x, "take", axis, resolve_axis(axis, x.rank()));
  if (const Status fits = check_constant_indices(indices, x.dim(axis)); !fits) return refuse(x, "take", fits);
  return apply(op::Gather{axis}, {x, indices});
}

Value pad(const Value& x, const Dims& before, const Dims& after, const Operand& fill, PadMode mode) {
  for (const Dims* side : {&before, &after}) {
    if (const Status fits = check_entry_per_axis("a pad", *side, x); !fits) return refuse(x, "pad", fits);
  }
  op::Slice crop = whole_slice(x);
  op::Pad grow{.mode = primitive_mode(mode)};
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    grow.before.push_back(max(before[axis], 0));
    grow.after.push_back(max(after[axis], 0));
    crop.starts[axis] = grow.before[axis] - before[axis];
    crop.sizes[axis] = crop.sizes[axis] - crop.starts[axis] - (grow.after[axis] - after[axis]);
  }
  Value cropped = apply_slice(x, crop);
  const Dims none(x.rank(), 0);
  if (grow.before == none && grow.after == none) return cropped;
  return apply(grow, {cropped, reshape(value_of(fill, x, x.dtype(), "pad"), {})});
}

Value center_crop_pad(const Value& x, const Axes& axes, const Dims& sizes) {
  const NamedCall call(x, "center_crop_pad");
  VKC_ASSIGN_OR_FAIL(x, const Dims dims, with_sizes(x, axes, sizes));
  Dims before;
  Dims after;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Dim growth = dims[axis] - x.dim(axis);
    before.push_back(floor_div(growth + is_negative(growth), 2));
    after.push_back(growth - before.back());
  }
  return pad(x, before, after);
}

Value depth_to_space(const Value& x, int64_t block, BlockOrder order) {
  const NamedCall call(x, "depth_to_space");
  VKC_TRY_OR_FAIL(x, check_blocks(x, block));
  const Dim channels = floor_div(x.dim(1), Dim(block) * block);
  const Value blocks =
      order == BlockOrder::pixels_first
          ? transpose(reshape(x, {x.dim(0), block, block, channels, x.dim(2), x.dim(3)}), {0, 3, 4, 1, 5, 2})
          : transpose(reshape(x, {x.dim(0), channels, block, block, x.dim(2), x.dim(3)}), {0, 1, 4, 2, 5, 3});
  return reshape(blocks, {x.dim(0), channels, x.dim(2) * block, x.dim(3) * block});
}

Value space_to_depth(const Value& x, int64_t block, BlockOrder order) {
  const NamedCall call(x, "space_to_depth");
  VKC_TRY_OR_FAIL(x, check_blocks(x, block));
  const Dim height = floor_div(x.dim(2), block);
  const Dim width = floor_div(x.dim(3), block);
  const Value blocks = reshape(x, {x.dim(0), x.dim(1), height, block, width, block});
  const Axes moved = order == BlockOrder::pixels_first ? Axes{0, 3, 5, 1, 2, 4} : Axes{0, 1, 3, 5, 2, 4};
  return reshape(transpose(blocks, moved), {x.dim(0), x.dim(1) * block * block, height, width});
}

}  // namespace vkc

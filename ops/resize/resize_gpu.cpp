#include <bit>
#include <numeric>

#include "core/elements.h"
#include "resize/resampling.h"
#include "resize/resize_taps.h"
#include "shaders/resample_axis.h"
#include "shaders/resize_planes.h"

namespace vkc::op {
namespace {

uint32_t float_word(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

bool fits_table(const ResizeTaps& taps, int64_t sources) {
  constexpr int64_t exact_in_float = 1 << 24;
  return taps.count <= 4 && sources <= exact_in_float;
}

/// Whether it is a nearest or bilinear resize of an image's height and width.
bool suits_planes(const Resize& resize, const GpuTensor& input) {
  if (input.shape.size() != 4 || !input.can_be_packed()) return false;
  for (size_t axis = 0; axis < 4; ++axis) {
    const int64_t size = input.shape[axis];
    const ResizeTaps taps = resize_taps(resize, axis, size);
    const bool simple = axis >= 2 && taps.count <= 2 && !taps.extrapolates() && fits_table(taps, size);
    if (!simple && !taps.is_identity(size)) return false;
  }
  return true;
}

void resize_planes(GpuCall& call, const Resize& resize) {
  const Resampled read = Resampled::of(call.plan, resize, call.input(), 1);
  const PackedResult result = call.packed_result();
  const Extent& out = result.packed.extent;
  shaders::ResizePlanes launch = {.push = {.images = narrow(out.images), .slices = narrow(out.slices())}};
  read.bind(launch, result.first_weight());
  result.bind(call.plan, launch, result.upload_weights(call.plan, read.table));
  dispatch_pixel_tiles(call.plan, launch, out);
}

/// The most taps with a share that any position has.
int32_t taps_needed(const ResizeTaps& taps) {
  int64_t most = 1;
  for (auto first = taps.weights.begin(); first != taps.weights.end(); first += taps.count) {
    most = std::max<int64_t>(most, taps.count - std::count(first, first + taps.count, 0.0));
  }
  return narrow(most);
}

/// Adds the `count` taps of one position to the table, with `offset` added to their sources.
void add_taps(Resampled& read, const ResizeTaps& taps, int64_t position, int32_t count, int64_t offset,
              double extrapolation) {
  std::array<double, 4> sources = {}, shares = {};
  int32_t found = 0;
  for (int64_t tap = position * taps.count; tap < (position + 1) * taps.count; ++tap) {
    if (taps.weights[tap] == 0) continue;
    sources[found] = static_cast<double>(offset + taps.sources[tap]);
    shares[found++] = taps.weights[tap];
  }
  for (; found > 0 && found < count; ++found) {
    sources[found] = sources[found - 1];
    shares[found] = shares[found - 1] /= 2;
  }
  if (taps.outside[position] || found == 0) {
    read.extrapolates = true;
    sources[0] = -1;
    shares[0] = taps.outside[position] ? extrapolation : 0;
  }
  for (int32_t i = 0; i < count; i += 2) {
    for (const double value : {sources[i], sources[i + 1], shares[i], shares[i + 1]})
      read.table.push_back(float_word(value));
  }
}

constexpr int64_t no_axis = -1;

/// The axes of a tensor as [images..., channels, rows, columns], with no_axis for those that it lacks.
Ints planar_order(int64_t rank, int64_t channel_axis) {
  Ints order(rank);
  std::iota(order.begin(), order.end(), int64_t{0});
  std::erase(order, channel_axis);
  // Where Extent::of puts them, so that a tensor that is packed already stays so.
  if (rank < 4) order.insert(order.begin() + (channel_axis == 1 ? 1 : 0), 4 - rank, no_axis);
  order.insert(order.end() - 2, channel_axis);
  return order;
}

Extent extent_in_order(const Shape& shape, const Ints& order) {
  Shape sizes;
  for (const int64_t axis : order) sizes.push_back(axis == no_axis ? 1 : shape[axis]);
  const size_t images = sizes.size() - 3;
  return {element_count(std::span(sizes).first(images)), sizes[images], sizes[images + 1], sizes[images + 2]};
}

Packed packed_in_order(PlanBuilder& plan, GpuTensor& tensor, Ints order) {
  const Extent extent = extent_in_order(tensor.shape, order);
  std::erase(order, no_axis);
  if (std::is_sorted(order.begin(), order.end()) && tensor.can_be_packed() &&
      Extent::of(tensor.shape) == extent)
    return packed_of(plan, tensor);
  GpuTensor moved = tensor_of(tensor.dtype, view_of(plan, tensor).transposed(order));
  moved = tensor_of(tensor.dtype, reshaped_view_of(plan, moved, extent.shape()));
  return packed_of(plan, moved);
}

View resample_axis(PlanBuilder& plan, const View& source, size_t axis, const ResizeTaps& taps,
                   uint32_t fill) {
  GpuWords table;
  for (size_t tap = 0; tap < taps.sources.size(); ++tap) {
    const bool outside = taps.outside[tap / taps.count];
    table.push_back(static_cast<uint32_t>(outside ? -1 : taps.sources[tap]));
    table.push_back(outside ? fill : float_word(taps.weights[tap]));
  }
  Shape shape = source.shape;
  shape[axis] = std::ssize(taps.outside);
  const AxisSplit split = split_at(source.shape, static_cast<int64_t>(axis));
  View result = plan.allocate(shape);
  const View entries = plan.upload({shape[axis], taps.count, 2}, std::move(table));
  const shaders::ResampleAxis launch = {
      .bindings = {.result = result.resource, .source = source.resource, .table = entries.resource},
      .push = {.result_start = narrow(result.start),
               .source_start = narrow(source.start),
               .table_start = narrow(entries.start),
               .outer = narrow(split.outer),
               .source_length = narrow(split.length),
               .result_length = narrow(shape[axis]),
               .inner = narrow(split.inner),
               .taps = narrow(taps.count)}};
  plan.need_loop_iterations(taps.count + 1);
  plan.dispatch(launch, split.outer * shape[axis] * div_up(split.inner, 4));
  return result;
}

}  // namespace

View resize_along(PlanBuilder& plan, const Resize& resize, GpuTensor& input,
                  const std::function<bool(int64_t)>& chosen) {
  View view = contiguous_view_of(plan, input);
  const Result<Tensor> fill = make_tensor(input.dtype, {}, Floats{resize.extrapolation});
  plan.fail(fill.status());
  for (int64_t axis = 0; fill && axis < std::ssize(input.shape); ++axis) {
    if (!chosen(axis)) continue;
    const ResizeTaps taps = resize_taps(resize, axis, input.shape[axis]);
    if (!taps.is_identity(input.shape[axis]))
      view = resample_axis(plan, view, axis, taps, plan.words_of(*fill)[0]);
  }
  return view;
}

Resampled Resampled::of(PlanBuilder& plan, const Resize& resize, GpuTensor& input, int64_t channel_axis) {
  const int64_t rank = std::ssize(input.shape);
  const Ints order = planar_order(rank, channel_axis);
  const Ints tabled = {order.end()[-1], order.end()[-2], order.end()[-4]};
  Resampled read = {.source = {}, .extent = extent_in_order(to_shape(resize.sizes), order)};
  Ints at_once;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t size = input.shape[axis];
    const ResizeTaps taps = resize_taps(resize, axis, size);
    if (taps.is_identity(size)) continue;
    const auto slot = std::find(tabled.begin(), tabled.end(), axis) - tabled.begin();
    const int64_t positions = std::ssize(taps.outside);
    // The axes before that of the images are folded into it.
    const int64_t repeats = slot == 2 ? read.extent.images / positions : 1;
    if (slot == 3 || !fits_table(taps, repeats * size)) {
      at_once.push_back(axis);
      continue;
    }
    read.taps[slot] = taps_needed(taps);
    read.starts[slot] = narrow(std::ssize(read.table) / 4);
    for (int64_t i = 0; i < repeats * positions; ++i)
      add_taps(read, taps, i % positions, read.taps[slot], i / positions * size, resize.extrapolation);
  }
  if (at_once.empty()) {
    read.source = packed_in_order(plan, input, order);
    return read;
  }
  const auto is_at_once = [&](int64_t axis) { return std::count(at_once.begin(), at_once.end(), axis) > 0; };
  GpuTensor partly = tensor_of(input.dtype, resize_along(plan, resize, input, is_at_once));
  read.source = packed_in_order(plan, partly, order);
  return read;
}

ResourceId Resampled::upload_table(PlanBuilder& plan) const {
  return PackedResult().upload_weights(plan, table);
}

Status Resize::lower(GpuCall& call) const {
  if (suits_planes(*this, call.input())) {
    resize_planes(call, *this);
  } else {
    call.output().view = resize_along(call.plan, *this, call.input(), [](int64_t) { return true; });
  }
  return {};
}

}  // namespace vkc::op

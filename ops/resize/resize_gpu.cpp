#include <bit>

#include "core/elements.h"
#include "gpu/call.h"
#include "resize/resize_taps.h"
#include "shaders/resample_axis.h"
#include "shaders/resize_planes.h"

namespace vkc::op {
namespace {

using AllTaps = std::vector<ResizeTaps>;

uint32_t float_word(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

bool extrapolates(const ResizeTaps& taps) {
  return std::find(taps.outside.begin(), taps.outside.end(), true) != taps.outside.end();
}

/// Whether it is a nearest or bilinear resize of an image's height and width.
bool suits_planes(const GpuTensor& input, const AllTaps& taps) {
  if (input.shape.size() != 4 || !input.can_be_packed()) return false;
  // The kernel's table holds positions as floats.
  constexpr int64_t exact_in_float = 1 << 24;
  const auto simple = [&](size_t axis) {
    return taps[axis].count <= 2 && !extrapolates(taps[axis]) && input.shape[axis] <= exact_in_float;
  };
  return taps[0].is_identity(input.shape[0]) && taps[1].is_identity(input.shape[1]) && simple(2) && simple(3);
}

void resize_planes(GpuCall& call, const ResizeTaps& rows, const ResizeTaps& columns) {
  GpuWords table;
  bool blends = false;
  for (const ResizeTaps* taps : {&columns, &rows}) {
    for (size_t first = 0; first < taps->sources.size(); first += taps->count) {
      const size_t last = first + taps->count - 1;
      const int64_t a = taps->sources[taps->weights[first] == 0 ? last : first];
      const int64_t b = taps->sources[last];
      const double share = a == b ? 0 : taps->weights[last];
      blends |= share != 0;
      for (const double value : {static_cast<double>(a), static_cast<double>(b), share, 0.0}) {
        table.push_back(float_word(value));
      }
    }
  }
  const Packed source = packed_of(call.plan, call.input());
  if (call.output().is_only_ranked) {
    call.output().resampling = {source, std::move(table), blends};
    return;
  }
  const PackedResult result = call.packed_result();
  const Extent& out = result.packed.extent;
  shaders::ResizePlanes launch = {.constants = {.blends = blends},
                                  .push = {.source = source.planes(),
                                           .images = narrow(out.images),
                                           .slices = narrow(out.slices()),
                                           .first_weight = result.first_weight()}};
  launch.bindings.source = source.resource;
  result.bind(call.plan, launch, result.upload_weights(call.plan, table));
  dispatch_pixel_tiles(call.plan, launch, out);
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

Status Resize::lower(GpuCall& call) const {
  GpuTensor& input = call.input();
  AllTaps taps;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    taps.push_back(resize_taps(*this, axis, input.shape[axis]));
  if (suits_planes(input, taps)) {
    resize_planes(call, taps[2], taps[3]);
    return {};
  }
  VKC_ASSIGN(const Tensor fill, make_tensor(input.dtype, {}, Floats{extrapolation}));
  View view = contiguous_view_of(call.plan, input);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (taps[axis].is_identity(input.shape[axis])) continue;
    view = resample_axis(call.plan, view, axis, taps[axis], call.plan.words_of(fill)[0]);
  }
  call.output().view = view;
  return {};
}

}  // namespace vkc::op

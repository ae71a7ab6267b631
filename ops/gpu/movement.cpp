#include "gpu/movement.h"

#include "gpu/tuning.h"
#include "shaders/copy.h"
#include "shaders/gather.h"
#include "shaders/pack.h"
#include "shaders/unpack.h"

namespace vkc {
namespace {

shaders::StridedImage strided_image(const View& view) {
  const Extent extent = Extent::of(view.shape);
  const Extent strides = Extent::of(view.strides);
  return {.start = narrow(view.start),
          .image_stride = narrow(strides.images),
          .channel_stride = narrow(strides.channels),
          .row_stride = narrow(strides.height),
          .column_stride = narrow(strides.width),
          .images = narrow(extent.images),
          .channels = narrow(extent.channels)};
}

/// The views are collapsed.
void copy_collapsed(PlanBuilder& plan, View source, View result) {
  shaders::Copy launch = {.bindings = {.result = result.resource, .source = source.resource}};
  const size_t rank = source.shape.size();
  if (rank > launch.push.sizes.size()) {
    const int64_t count = source.shape.back();
    const std::array steps = {source.strides.back(), result.strides.back()};
    for (Ints* list : {&source.shape, &source.strides, &result.shape, &result.strides}) list->pop_back();
    for (int64_t i = 0; i < count && plan.status(); ++i, source.start += steps[0], result.start += steps[1]) {
      copy_collapsed(plan, source, result);
    }
    return;
  }
  launch.constants.rank = narrow(std::ssize(source.shape));
  for (size_t axis = 0; axis < rank; ++axis) {
    launch.push.sizes[axis] = narrow(source.shape[axis]);
    launch.push.source_strides[axis] = narrow(source.strides[axis]);
    launch.push.result_strides[axis] = narrow(result.strides[axis]);
  }
  launch.push.source_start = narrow(source.start);
  launch.push.result_start = narrow(result.start);
  plan.dispatch(launch, element_count(source.shape) / source.shape[0] * div_up(source.shape[0], 4));
}

}  // namespace

void copy(PlanBuilder& plan, const View& source, const View& result) {
  if (element_count(source.shape) == 0) return;
  std::array views = {source, result};
  collapse_axes(views);
  copy_collapsed(plan, views[0], views[1]);
}

void copy(PlanBuilder& plan, GpuTensor& source, const View& result) {
  if (source.is_only_packed()) return unpack(plan, packed_of(plan, source), result);
  copy(plan, view_of(plan, source), result);
}

int32_t pixel_tile_slices(const PlanBuilder& plan, const Extent& extent) {
  return extent.images * extent.pixels() < plan.tuning().busy_invocations ? 1 : plan.tuning().pixel_slices;
}

void pack(PlanBuilder& plan, const View& source, const PackedResult& result) {
  shaders::Pack launch = {.push = {.source = strided_image(source)}};
  launch.bindings.source = source.resource;
  result.bind(plan, launch, result.upload_weights(plan));
  dispatch_pixel_tiles(plan, launch, result.packed.extent);
}

void unpack(PlanBuilder& plan, const Packed& source, const View& result) {
  const shaders::Unpack launch = {.bindings = {.result = result.resource, .source = source.resource},
                                  .push = {.source = source.planes(), .result = strided_image(result)}};
  dispatch_pixel_tiles(plan, launch, source.extent);
}

void gather(PlanBuilder& plan, const View& source, const AxisSplit& split, const View& indices,
            DType index_type, const View& result) {
  const int64_t count = element_count(indices.shape);
  const shaders::Gather launch = {
      .bindings = {.result = result.resource, .source = source.resource, .indices = indices.resource},
      .constants = {.signed_indices = is_signed_integer(index_type)},
      .push = {.result_start = narrow(result.start),
               .source_start = narrow(source.start),
               .indices_start = narrow(indices.start),
               .outer = narrow(split.outer),
               .source_length = narrow(split.length),
               .result_length = narrow(count),
               .inner = narrow(split.inner)}};
  plan.dispatch(launch, split.outer * count * div_up(split.inner, 4));
}

View pick_positions(PlanBuilder& plan, const View& source, size_t axis, const Ints& picks) {
  Shape shape = source.shape;
  shape[axis] = std::ssize(picks);
  View result = plan.allocate(shape);
  const View indices = plan.upload({shape[axis]}, GpuWords(picks.begin(), picks.end()));
  gather(plan, source, split_at(source.shape, static_cast<int64_t>(axis)), indices, i32, result);
  return result;
}

}  // namespace vkc

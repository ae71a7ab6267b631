#include "gpu/gpu_tensor.h"

#include "gpu/movement.h"
#include "gpu/pixels.h"

namespace vkc {

GpuTensor tensor_of(DType dtype, const View& view) {
  return {.dtype = dtype, .shape = view.shape, .view = view};
}

View view_of(PlanBuilder& plan, GpuTensor& tensor) {
  if (tensor.view) return *tensor.view;
  View view = tensor.constant ? plan.upload(*tensor.constant) : plan.allocate(tensor.shape);
  if (tensor.is_only_packed()) copy(plan, tensor, view);
  if (tensor.pixels && !tensor.constant) unpack_pixels(plan, tensor, view);
  tensor.view = view;
  return view;
}

View contiguous_view_of(PlanBuilder& plan, GpuTensor& tensor) {
  View view = view_of(plan, tensor);
  if (view.is_contiguous()) return view;
  View dense = plan.allocate(tensor.shape);
  copy(plan, view, dense);
  tensor.view = dense;
  return dense;
}

View reshaped_view_of(PlanBuilder& plan, GpuTensor& tensor, const Shape& shape) {
  if (std::optional<View> view = view_of(plan, tensor).reshaped(shape)) return *std::move(view);
  const View dense = contiguous_view_of(plan, tensor);
  return {dense.resource, dense.start, shape, row_major_strides(shape)};
}

Packed packed_of(PlanBuilder& plan, GpuTensor& tensor) {
  if (tensor.packed) return *tensor.packed;
  if (tensor.constant) return tensor.packed.emplace(plan.upload_packed(*tensor.constant));
  const View source = view_of(plan, tensor);
  // Not in place in a concatenation: that may have been completed, and be in use.
  const Packed packed = plan.allocate(Extent::of(tensor.shape), tensor.halves);
  pack(plan, source, {packed});
  return tensor.packed.emplace(packed);
}

View allocate_view(PlanBuilder& plan, GpuTensor& tensor) {
  return tensor.view.emplace(plan.allocate(tensor.shape));
}

Packed allocate_packed(PlanBuilder& plan, GpuTensor& tensor) {
  // A concatenation gets its room when the first of its parts does. They may nest too deep for recursion.
  std::vector<GpuTensor*> parts;
  GpuTensor* whole = &tensor;
  for (; !whole->packed && whole->whole != nullptr; whole = whole->whole) parts.push_back(whole);
  if (!whole->packed) whole->packed = plan.allocate(Extent::of(whole->shape), whole->halves);
  Packed room = *whole->packed;
  std::reverse(parts.begin(), parts.end());
  for (GpuTensor* part : parts) {
    room = room.channel_range(part->first_channel, part->shape[1]);
    part->packed = room;
  }
  return room;
}

}  // namespace vkc

// A value of the graph while it is lowered. It may lie on the GPU as a view, packed, or both; a kernel asks
// for the form that it reads, and a conversion is dispatched only if that form is not there yet.
#pragma once

#include "gpu/plan_builder.h"

namespace vkc {

/// An image as dense bytes; see gpu/pixels.h.
struct Pixels {
  View words;
  /// An input's, which says what format the words are in. Without one they are the elements in their order.
  std::optional<View> header = {};
};

struct DeferredDepthwise;

struct GpuTensor {
  DType dtype = f32;
  Shape shape;
  std::optional<Tensor> constant;
  std::optional<View> view;
  std::optional<Packed> packed;
  std::optional<Pixels> pixels;

  /// Whether a later kernel will ask for the packed form.
  bool wanted_packed = false;
  /// Whether a Transpose will move its channels last, which a kernel that can write them so makes free.
  bool wanted_channels_last = false;
  /// Whether its packed form is made of halves.
  bool halves = false;
  /// Whether it is to be rounded to integers, so that its kernel must add up the plain way, in fp32.
  bool must_be_exact = false;
  /// A concatenation that this is to be written straight into, if it is made packed.
  GpuTensor* whole = nullptr;
  int64_t first_channel = 0;

  /// If only a pointwise convolution reads it, the slices of that one's result. A depthwise convolution may
  /// then leave just `depthwise`, which the reader does as it loads.
  int64_t mixed_slices = 0;
  std::shared_ptr<const DeferredDepthwise> depthwise;

  bool is_empty() const { return element_count(shape) == 0; }
  bool can_be_packed() const { return is_float(dtype) && Extent::describes(shape); }
  /// Whether reading it as a view would take a dispatch first.
  bool is_only_packed() const { return packed && !view && !constant; }
};

GpuTensor tensor_of(DType dtype, const View& view);

// Reading.
View view_of(PlanBuilder& plan, GpuTensor& tensor);
View contiguous_view_of(PlanBuilder& plan, GpuTensor& tensor);
View reshaped_view_of(PlanBuilder& plan, GpuTensor& tensor, const Shape& shape);
Packed packed_of(PlanBuilder& plan, GpuTensor& tensor);

// Making room for a result. The view is contiguous.
View allocate_view(PlanBuilder& plan, GpuTensor& tensor);
Packed allocate_packed(PlanBuilder& plan, GpuTensor& tensor);

/// What a word of this type holds, as shaders/common/linear.glsl numbers it.
inline int32_t element_kind(DType dtype) { return is_float(dtype) ? 0 : is_signed_integer(dtype) ? 1 : 2; }

}  // namespace vkc

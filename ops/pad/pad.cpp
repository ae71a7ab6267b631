#include "pad/pad.h"

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

/// The element of an axis of `length` that stands at `position`, or -1 for the fill.
int64_t source_of(Pad::Mode mode, int64_t position, int64_t length) {
  if (position >= 0 && position < length) return position;
  if (mode == Pad::Mode::constant) return -1;
  if (mode == Pad::Mode::edge || length == 1) return position < 0 ? 0 : length - 1;
  const int64_t period = mode == Pad::Mode::wrap ? length : 2 * (length - 1);
  const int64_t phase = (position % period + period) % period;
  return phase < length ? phase : period - phase;
}

}  // namespace

Result<Types> Pad::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, 2));
  VKC_TRY(check_same_dtype(inputs));
  VKC_TRY(check_rank("a fill value", inputs[1], 0));
  for (const Dims* pads : {&before, &after}) {
    VKC_TRY(check_per_axis("pads", pads->size(), inputs[0]));
    VKC_TRY(check_range("pads", *pads, 0));
  }
  Dims dims = inputs[0].dims;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Dim added = before[axis] + after[axis];
    if (mode != Mode::constant && dims[axis] == 0 && is_positive(added)) {
      return invalid("axis {} of shape {} is empty, so only a constant can pad it", axis,
                     to_string(inputs[0].dims));
    }
    dims[axis] = dims[axis] + added;
  }
  return Types{{inputs[0].dtype, dims}};
}

Ints Pad::sources(size_t axis, int64_t length) const {
  Ints picks(before[axis].value() + length + after[axis].value());
  for (int64_t i = 0; i < std::ssize(picks); ++i)
    picks[i] = source_of(mode, i - before[axis].value(), length);
  return picks;
}

Result<Tensors> Pad::reference(TensorSpan inputs, TypeSpan outputs) const {
  Tensor result = inputs[0];
  for (int64_t axis = 0; axis < std::ssize(before); ++axis) {
    const int64_t length = result.shape()[axis];
    if (outputs[0].dims[axis] == length) continue;
    VKC_ASSIGN(result, pick_along(result, axis, sources(axis, length), inputs[1]));
  }
  return Tensors{result};
}

}  // namespace vkc::op

#include "gpu/views.h"

#include "shaders/pack.h"

namespace vkc {

bool View::is_contiguous() const {
  const Ints dense = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

std::optional<View> View::reshaped(const Shape& new_shape) const {
  View runs = *this;
  collapse_axes({&runs, 1});
  // Each new axis must lie within one evenly strided run of the old ones.
  View result = {resource, start, new_shape, Ints(new_shape.size())};
  size_t run = 0;
  int64_t taken = 1;
  for (size_t axis = new_shape.size(); axis-- > 0;) {
    if (new_shape[axis] <= 1) continue;
    if (taken == runs.shape[run] && run + 1 < runs.shape.size()) {
      ++run;
      taken = 1;
    }
    result.strides[axis] = runs.strides[run] * taken;
    taken *= new_shape[axis];
    if (runs.shape[run] % taken != 0) return std::nullopt;
  }
  return result;
}

View View::transposed(const Ints& order) const {
  return {resource, start, permuted(shape, order), permuted(strides, order)};
}

View View::broadcast(const Shape& new_shape) const {
  View result = {resource, start, new_shape, strides};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) result.strides[axis] = 0;
  }
  return result;
}

View View::sliced(size_t axis, int64_t first, int64_t size, int64_t step) const {
  View result = *this;
  result.start += first * strides[axis];
  result.shape[axis] = size;
  if (size > 1) result.strides[axis] *= step;
  return result;
}

void collapse_axes(std::span<View> views) {
  const Shape shape = views[0].shape;
  Shape sizes;
  Ints kept_axes;
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    const auto continues_run = [&](const View& view) {
      return view.strides[axis] == view.strides[kept_axes.back()] * sizes.back();
    };
    if (!sizes.empty() && std::all_of(views.begin(), views.end(), continues_run)) {
      sizes.back() *= shape[axis];
    } else {
      sizes.push_back(shape[axis]);
      kept_axes.push_back(axis);
    }
  }
  for (View& view : views) {
    view.shape = sizes.empty() ? Shape{1} : sizes;
    view.strides = sizes.empty() ? Ints{0} : permuted(view.strides, kept_axes);
  }
}

Extent Extent::of(const Shape& shape) {
  return {shape[0], shape[1], shape.size() == 4 ? shape[2] : 1, shape.size() > 2 ? shape.back() : 1};
}

shaders::Planes Packed::planes() const {
  // A lone image broadcasts over any batch.
  return {narrow(extent.width), narrow(extent.height), narrow(first_plane),
          narrow(extent.images == 1 ? 0 : planes_per_image)};
}

Packed Packed::channel_range(int64_t first, int64_t count) const {
  Packed result = *this;
  result.first_plane += first / 4;
  result.extent.channels = count;
  return result;
}

}  // namespace vkc

// The two ways in which a tensor lies on the GPU.
#pragma once

#include "core/shapes.h"
#include "plan/plan.h"

namespace vkc {

namespace shaders {
struct Planes;
}

/// Sizes and offsets fit 32 bits, since every resource is within the device's buffer range.
constexpr int32_t narrow(int64_t value) { return static_cast<int32_t>(value); }

/// Any tensor: one word per element, at start + index · strides. Strides may be 0 or negative.
struct View {
  ResourceId resource = 0;
  int64_t start = 0;
  Shape shape;
  Ints strides;

  bool is_contiguous() const;
  /// Without moving any element; always possible for a contiguous view.
  std::optional<View> reshaped(const Shape& new_shape) const;
  View transposed(const Ints& order) const;
  View broadcast(const Shape& new_shape) const;
  View sliced(size_t axis, int64_t first, int64_t size, int64_t step = 1) const;
};

/// Gives views of one shape the fewest axes that still describe them all, at least one, and turns them
/// round so that the innermost comes first, as kernels take them.
void collapse_axes(std::span<View> views);

/// A shape as [N, C, H, W]. Rank 3 is [N, C, 1, W], and rank 2 is [N, C, 1, 1].
struct Extent {
  int64_t images, channels, height, width;

  static bool describes(const Shape& shape) { return shape.size() >= 2 && shape.size() <= 4; }
  static Extent of(const Shape& shape);
  Shape shape() const { return {images, channels, height, width}; }
  int64_t slices() const { return div_up(channels, 4); }
  int64_t pixels() const { return height * width; }

  friend bool operator==(const Extent&, const Extent&) = default;
};

/// An image-like float tensor as planes of four channels; see shaders/common/packed.glsl.
struct Packed {
  ResourceId resource = 0;
  Extent extent = {};
  int64_t first_plane = 0;
  int64_t planes_per_image = 0;

  shaders::Planes planes() const;
  /// `first` is a multiple of four.
  Packed channel_range(int64_t first, int64_t count) const;

  friend bool operator==(const Packed&, const Packed&) = default;
};

}  // namespace vkc

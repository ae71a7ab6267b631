// The layers that need to know where each tap of a sliding window falls.
#include "builder/indices.h"
#include "common/shape_rules.h"
#include "grid_sample/grid_sample.h"
#include "scatter/scatter.h"

namespace vkc {
namespace {

/// The row-major position in its plane of the first element of each window that equals its maximum.
Value maxima_positions(const Value& x, const Value& maxima, const Shape& kernel,
                       const WindowOptions& window) {
  const int64_t count = std::ssize(kernel);
  Value windows = x;  // Becomes [N, C, positions, taps, positions, taps...].
  Value positions = Builder::of(x).scalar(0, i32);
  Value is_inside = Builder::of(x).scalar(1, boolean);
  Axes tap_axes;
  for (int64_t axis = 0; axis < count; ++axis) {
    const Value size = dim_scalar(x, x.dim(axis + 2));
    const Value sources = window_sources(x, window, axis, maxima.dim(axis + 2), kernel[axis]);
    const Value nearest = clip(sources, 0, size - 1);
    windows = take(windows, nearest, 2 * axis + 2);
    positions = positions * size + aligned_at(nearest, 2 * axis, 2 * count);
    is_inside = is_inside & aligned_at(equal(nearest, sources), 2 * axis, 2 * count);
    tap_axes.push_back(2 * axis + 3);
  }
  Value is_maximum = equal(windows, unsqueeze(maxima, tap_axes));
  if (is_float(x.dtype())) is_maximum = is_maximum | is_nan(windows);
  return amin(where(is_maximum & is_inside, positions, INT32_MAX), tap_axes);
}

/// Where a window's taps fall as it slides.
struct Taps {
  Dims positions;                  ///< How many the window takes along each axis.
  std::vector<Value> coordinates;  ///< For each axis; they broadcast to [kernel..., positions...].
};

Taps taps_over(const Value& near, const Dims& image, const Dims& kernel, const WindowOptions& window) {
  Taps taps;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const Dim room = image[axis] + window.pads_begin[axis] + window.pads_end[axis] -
                     window_extent(window, axis, kernel[axis]);
    const Dim& count = taps.positions.emplace_back(floor_div(room, window.strides[axis]) + 1);
    Dims dims(2 * kernel.size(), 1);
    dims[axis] = kernel[axis];
    dims[kernel.size() + axis] = count;
    taps.coordinates.push_back(
        reshape(transpose(window_sources(near, window, axis, count, kernel[axis]), {1, 0}), dims));
  }
  return taps;
}

/// [N, C, taps · positions]: `x` at each tap of the kernel, moved by its offset and scaled by its mask.
Result<Value> deformed_columns(const Value& x, const Deformation& deformation, const Dims& kernel,
                               const Taps& taps) {
  const int64_t rank = std::ssize(kernel);
  const int64_t groups = deformation.groups;
  VKC_TRY(check_range("offset_group", {groups}, 1));
  const Dim planes = x.dim(0) * groups;
  const Dim tap_count = element_count(kernel);
  const Dim points = tap_count * element_count(taps.positions);
  const auto check_per_tap = [&](std::string_view role, const Value& given, int64_t count) {
    return check_shape(role, {given.dtype(), given.dims()},
                       joined({{x.dim(0), tap_count * groups * count}, taps.positions}));
  };
  VKC_TRY(check_per_tap("offsets", deformation.offsets, rank));
  const Value offsets =
      reshape(widened(deformation.offsets), joined({{planes, tap_count, rank}, taps.positions}));
  std::vector<Value> coordinates;
  for (int64_t axis = rank - 1; axis >= 0; --axis) {
    const Value moved =
        reshape(slice(offsets, 2, axis, axis + 1), joined({{planes}, kernel, taps.positions}));
    coordinates.push_back(moved + cast(taps.coordinates[axis], moved.dtype()));
  }
  const Value grid = reshape(stack(coordinates, -1), joined({{planes}, Dims(rank - 1, 1), {points, rank}}));
  const Value images =
      reshape(x, joined({{planes, floor_div(x.dim(1), groups)}, dims_between(x, 2, x.rank())}));
  Value columns = apply(op::GridSample{.units = op::GridSample::Units::pixels}, {images, grid});
  if (const std::optional<Value>& mask = deformation.mask) {
    VKC_TRY(check_per_tap("a mask", *mask, 1));
    columns = columns * reshape(*mask, joined({{planes}, Dims(rank, 1), {points}}));
  }
  return columns;
}

}  // namespace

MaxPoolResult max_pool_with_indices(const Value& x, const Shape& kernel, const PoolOptions& options) {
  const Value maxima = max_pool(x, kernel, options);
  if (!maxima.valid()) return {maxima, maxima};
  const NamedCall call(x, "max_pool_with_indices");
  VKC_ASSIGN_OR_FAIL(x, const WindowOptions window, complete_window(options.window, x.rank() - 2));
  const Value planes = reshape(arange(Builder::of(x), x.dim(0) * x.dim(1)), {x.dim(0), x.dim(1)});
  const Value starts =
      aligned_at(planes, 0, x.rank()) * dim_scalar(x, element_count(dims_between(x, 2, x.rank())));
  return {maxima, cast(starts + maxima_positions(x, maxima, kernel, window), i64)};
}

Value max_unpool(const Value& values, const Value& indices, const Dims& dims) {
  const NamedCall call(values, "max_unpool");
  const Value zeros = filled(values, {element_count(dims)}, 0, values.dtype());
  return reshape(put_along_axis(zeros, reshape(indices, {-1}), reshape(values, {-1}), 0), dims);
}

Value lp_pool(const Value& x, double p, const Shape& kernel, const PoolOptions& options) {
  const NamedCall call(x, "lp_pool");
  VKC_TRY_OR_FAIL(x, check_norm_order(p));
  VKC_ASSIGN_OR_FAIL(x, WindowOptions window, complete_window(options.window, x.rank() - 2));
  Value sized = average_pool(x, kernel, options);
  if (!sized.valid()) return sized;
  // With pads that hold the overhang too, every average is over the whole kernel.
  for (int64_t axis = 0; axis < std::ssize(kernel); ++axis) {
    const Dim reach =
        (sized.dim(axis + 2) - 1) * window.strides[axis] + window_extent(window, axis, kernel[axis]);
    window.pads_end[axis] = max(reach - window.pads_begin[axis] - x.dim(axis + 2), 0);
  }
  const Value powers = pow(abs(widened(x)), p);
  const Value taps = dim_scalar(x, element_count(to_dims(kernel)), powers.dtype());
  return cast(pow(average_pool(powers, kernel, {.window = window, .count_pads = true}) * taps, 1 / p),
              x.dtype());
}

Value deform_conv(const Value& x, const Value& weights, const Deformation& deformation,
                  const ConvOptions& options) {
  const NamedCall call(x, "deform_conv");
  VKC_ASSIGN_OR_FAIL(x, const WindowOptions window, conv_window(x, weights, options));
  const Dims kernel = dims_between(weights, 2, weights.rank());
  const Taps taps = taps_over(x, dims_between(x, 2, x.rank()), kernel, window);
  VKC_ASSIGN_OR_FAIL(x, const Value columns, deformed_columns(x, deformation, kernel, taps));
  const Dim tap_count = element_count(kernel);
  return conv(
      reshape(columns, joined({{x.dim(0), x.dim(1) * tap_count}, taps.positions})),
      reshape(weights, joined({{weights.dim(0), weights.dim(1) * tap_count}, Dims(kernel.size(), 1)})),
      {.groups = options.groups, .bias = options.bias});
}

Value fold(const Value& columns, const Dims& sizes, const Dims& kernel, const WindowOptions& window) {
  const NamedCall call(columns, "fold");
  VKC_TRY_OR_FAIL(columns, check_range("block_shape", kernel, 1));
  if (kernel.size() != sizes.size())
    return fail(columns, invalid("a kernel of {} does not slide over an image of {}", to_string(kernel),
                                 to_string(sizes)));
  VKC_ASSIGN_OR_FAIL(columns, const WindowOptions complete, complete_window(window, std::ssize(sizes)));
  const Dims planes = {columns.dim(0), floor_div(columns.dim(1), element_count(kernel))};
  const Taps taps = taps_over(columns, sizes, kernel, complete);
  VKC_TRY_OR_FAIL(columns,
                  check_shape("columns", {columns.dtype(), columns.dims()},
                              {planes[0], planes[1] * element_count(kernel), element_count(taps.positions)}));
  const Value offsets = flat_offsets(taps.coordinates, sizes);
  const Dim count = element_count(offsets.dims());
  const Value zeros = filled(columns, joined({planes, {element_count(sizes)}}), 0, columns.dtype());
  const Value sums = apply(op::Scatter{op::Scatter::Kind::sum, 2},
                           {zeros, reshape(offsets, {count}), reshape(columns, joined({planes, {count}}))});
  return reshape(sums, joined({planes, sizes}));
}

}  // namespace vkc

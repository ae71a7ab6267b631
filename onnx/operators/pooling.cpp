#include "operators/table.h"
#include "operators/window_attributes.h"

namespace vkc::onnx {
namespace {

struct Pooling {
  Shape kernel;
  PoolOptions options;
};

Result<Pooling> read_pooling(Call& call) {
  Shape kernel = call.required<Ints>("kernel_shape");
  VKC_ASSIGN(WindowOptions window, read_window(call, call.input(0), to_dims(kernel)));
  return Pooling{std::move(kernel), {std::move(window), call.flag("ceil_mode")}};
}

Outputs import_average_pool(Call& call) {
  VKC_ASSIGN(Pooling pooling, read_pooling(call));
  pooling.options.count_pads = call.flag("count_include_pad");
  return average_pool(call.input(0), pooling.kernel, pooling.options);
}

/// The row-major position in its plane of the first element of each window that equals its maximum.
Value maxima_positions(const Value& x, const Value& maxima, const Pooling& pooling) {
  const int64_t count = std::ssize(pooling.kernel);
  Value windows = x;  // Becomes [N, C, positions, taps, positions, taps...].
  Value positions = Builder::of(x).scalar(0, i32);
  Value is_inside = Builder::of(x).scalar(1, boolean);
  Axes tap_axes;
  for (int64_t axis = 0; axis < count; ++axis) {
    const Value size = dim_scalar(x, x.dim(axis + 2));
    const Value sources =
        window_sources(x, pooling.options.window, axis, maxima.dim(axis + 2), pooling.kernel[axis]);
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

Value to_column_major(Value positions, const Dims& plane) {
  Value result = Builder::of(positions).scalar(0, i32);
  for (size_t axis = plane.size(); axis-- > 0;) {
    const Value size = dim_scalar(positions, plane[axis]);
    result = result * size + mod(positions, size);
    positions = positions / size;
  }
  return result;
}

Outputs import_max_pool(Call& call) {
  VKC_ASSIGN(const Pooling pooling, read_pooling(call));
  const Value x = call.input(0);
  const Value maxima = max_pool(x, pooling.kernel, pooling.options);
  const bool column_major = call.flag("storage_order");
  if (!call.wants_output(1)) return maxima;
  const Dims plane = dims_between(x, 2, x.rank());
  Value positions = maxima_positions(x, maxima, pooling);
  if (column_major) positions = to_column_major(positions, plane);
  const Value planes = reshape(arange(call.builder(), x.dim(0) * x.dim(1)), {x.dim(0), x.dim(1)});
  return {maxima,
          cast(aligned_at(planes, 0, x.rank()) * dim_scalar(x, element_count(plane)) + positions, i64)};
}

/// The p-norm of each group of elements that `add_up` sums.
template <class Sum>
Outputs lp_norm(Call& call, const Sum& add_up) {
  const auto p = static_cast<double>(call.integer("p", 2));
  if (p < 1) return invalid("expected p of at least 1, found {}", p);
  return cast(pow(add_up(pow(abs(widened(call.input(0))), p)), 1 / p), call.input(0).dtype());
}

Outputs import_lp_pool(Call& call) {
  VKC_ASSIGN(Pooling pooling, read_pooling(call));
  // With pads that hold the overhang too, every average is over the whole kernel.
  const Value x = call.input(0);
  const Value sized = average_pool(x, pooling.kernel, pooling.options);
  WindowOptions& window = pooling.options.window;
  for (int64_t axis = 0; axis < std::ssize(pooling.kernel); ++axis) {
    const Dim reach =
        (sized.dim(axis + 2) - 1) * window.strides[axis] + window_extent(window, axis, pooling.kernel[axis]);
    window.pads_end[axis] = max(reach - window.pads_begin[axis] - x.dim(axis + 2), 0);
  }
  return lp_norm(call, [&](const Value& powers) {
    const Value taps = dim_scalar(x, element_count(to_dims(pooling.kernel)), powers.dtype());
    return average_pool(powers, pooling.kernel, {.window = window, .count_pads = true}) * taps;
  });
}

template <Value (*reduction)(const Value&, const Axes&, bool)>
Value over_planes(const Value& x) {
  return reduction(x, axis_range(2, x.rank()), true);
}

constexpr Operator pooling_rows[] = {
    {"AveragePool", 1, import_average_pool},
    {"GlobalAveragePool", 1, [](Call& call) -> Outputs { return over_planes<mean>(call.input(0)); }},
    {"GlobalLpPool", 2, [](Call& call) { return lp_norm(call, over_planes<sum>); }},
    {"GlobalMaxPool", 1, [](Call& call) -> Outputs { return over_planes<amax>(call.input(0)); }},
    {"LpPool", 2, import_lp_pool},
    {"MaxPool", 1, import_max_pool},
};

}  // namespace

Operators pooling_operators() { return pooling_rows; }

}  // namespace vkc::onnx

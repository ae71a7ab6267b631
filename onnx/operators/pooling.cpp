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

/// Turns the order within each plane round.
Value to_column_major(Value positions, const Dims& plane) {
  Value result = positions / dim_scalar(positions, element_count(plane), i64);
  for (size_t axis = plane.size(); axis-- > 0;) {
    const Value size = dim_scalar(positions, plane[axis], i64);
    result = result * size + mod(positions, size);
    positions /= size;
  }
  return result;
}

Outputs import_max_pool(Call& call) {
  VKC_ASSIGN(const Pooling pooling, read_pooling(call));
  const Value x = call.input(0);
  const bool column_major = call.flag("storage_order");
  if (!call.wants_output(1)) return max_pool(x, pooling.kernel, pooling.options);
  const auto [maxima, positions] = max_pool_with_indices(x, pooling.kernel, pooling.options);
  return {maxima, column_major ? to_column_major(positions, dims_between(x, 2, x.rank())) : positions};
}

double read_p(Call& call) { return static_cast<double>(call.integer("p", 2)); }

Outputs import_lp_pool(Call& call) {
  VKC_ASSIGN(const Pooling pooling, read_pooling(call));
  return lp_pool(call.input(0), read_p(call), pooling.kernel, pooling.options);
}

Outputs import_global_lp_pool(Call& call) {
  const Value x = call.input(0);
  return norm(x, read_p(call), axis_range(2, x.rank()), true);
}

template <Value (*reduction)(const Value&, const Axes&, bool)>
Value over_planes(const Value& x) {
  return reduction(x, axis_range(2, x.rank()), true);
}

constexpr Operator pooling_rows[] = {
    {"AveragePool", 1, import_average_pool},
    {"GlobalAveragePool", 1, [](Call& call) -> Outputs { return over_planes<mean>(call.input(0)); }},
    {"GlobalLpPool", 2, import_global_lp_pool},
    {"GlobalMaxPool", 1, [](Call& call) -> Outputs { return over_planes<amax>(call.input(0)); }},
    {"LpPool", 2, import_lp_pool},
    {"MaxPool", 1, import_max_pool},
};

}  // namespace

Operators pooling_operators() { return pooling_rows; }

}  // namespace vkc::onnx

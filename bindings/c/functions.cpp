#include "vkc/c/functions.h"

#include "building.h"
#include "vkc/functions.h"

using namespace vkc;
using namespace vkc::c;

namespace {

// Each table is in the order of its constants.

constexpr Value (*unary_functions[])(const Value&) = {
    vkc::operator-, vkc::operator~, vkc::abs,  sign,     vkc::floor,
    vkc::ceil,      vkc::round,     vkc::sqrt, vkc::exp, vkc::log,
    vkc::erf,       vkc::sin,       vkc::cos,  vkc::tan, vkc::asin,
    vkc::acos,      vkc::atan,      vkc::tanh, is_nan,   is_inf,
    relu,           sigmoid,        gelu,      softplus, [](const Value& x) { return swish(x); },
    hard_swish};

Value leaky(const Operand& x, const Operand& slope) { return prelu(x.value().value_or(Value()), slope); }

constexpr Value (*binary_functions[])(const Operand&, const Operand&) = {
    vkc::operator+, vkc::operator-, vkc::operator*, vkc::operator/, mod,         vkc::pow, minimum,
    maximum,        equal,          not_equal,      less,           less_equal,  greater,  greater_equal,
    vkc::operator&, vkc::operator|, vkc::operator^, left_shift,     right_shift, leaky};

constexpr std::array reductions = {sum, mean, prod, amax, amin, log_sum_exp};

constexpr std::array interpolations = {Interpolation::linear, Interpolation::nearest, Interpolation::cubic};

Dims dims_from(const int64_t* sizes, int32_t count, const char* name) {
  const std::span<const int64_t> given = list(sizes, count, name);
  return {given.begin(), given.end()};
}

std::vector<Index> slice_along(const Value& x, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  if (axis < -x.rank() || axis >= x.rank())
    refuse("axis", "one of the " + std::to_string(x.rank()) + " axes of x", std::to_string(axis));
  const auto bound = [](int64_t given) {
    return given == INT64_MAX || given == INT64_MIN ? std::nullopt : std::optional<Dim>(given);
  };
  std::vector<Index> indices(axis < 0 ? axis + x.rank() : axis, all);
  indices.emplace_back(Slice{bound(start), bound(stop), step});
  return indices;
}

WindowOptions square_window(int64_t stride, int64_t padding) {
  return {.strides = {stride, stride}, .pads_begin = {padding, padding}, .pads_end = {padding, padding}};
}

}  // namespace

vkc_value* vkc_unary(vkc_builder* builder, vkc_unary_op op, vkc_value* x) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return pick(unary_functions, op, "op", VKC_NEG)(b.value(x, "x"));
  });
}

vkc_value* vkc_binary(vkc_builder* builder, vkc_binary_op op, vkc_value* a, vkc_value* b) {
  return build_value(__func__, builder, [&](vkc_builder& owner) {
    const Operand second = owner.operand(b, "b");
    const bool may_be_number = second.value() && op != VKC_PRELU;
    const Operand first = may_be_number ? owner.operand(a, "a") : owner.value(a, "a");
    return pick(binary_functions, op, "op", VKC_ADD)(first, second);
  });
}

vkc_value* vkc_where(vkc_builder* builder, vkc_value* condition, vkc_value* a, vkc_value* b) {
  return build_value(__func__, builder, [&](vkc_builder& owner) {
    return where(owner.value(condition, "condition", boolean), owner.operand(a, "a"), owner.operand(b, "b"));
  });
}

vkc_value* vkc_cast(vkc_builder* builder, vkc_value* x, vkc_dtype dtype) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const DType wanted = dtype_from(dtype);
    return cast(b.value(x, "x", wanted), wanted);
  });
}

vkc_value* vkc_reduce(vkc_builder* builder, vkc_reduce_op op, vkc_value* x, const int64_t* axes,
                      int32_t count, vkc_bool keep_axes) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return pick(reductions, op, "op", VKC_SUM)(b.value(x, "x"), vector_from(axes, count, "axes"),
                                               keep_axes != 0);
  });
}

vkc_value* vkc_argmax(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return argmax(b.value(x, "x"), axis); });
}

vkc_value* vkc_argmin(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return argmin(b.value(x, "x"), axis); });
}

vkc_value* vkc_softmax(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return softmax(b.value(x, "x"), axis); });
}

vkc_value* vkc_cumsum(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return cumsum(b.value(x, "x"), axis); });
}

vkc_value* vkc_top_k(vkc_builder* builder, vkc_value* x, int64_t k, int64_t axis, vkc_value** indices) {
  const auto body = [&](vkc_builder& b) {
    const TopKResult best = top_k(b.value(x, "x"), k, axis);
    if (indices != nullptr) *indices = b.keep(best.indices);
    return best.values;
  };
  return build_value(__func__, builder, body, further(indices));
}

vkc_value* vkc_matmul(vkc_builder* builder, vkc_value* a, vkc_value* b) {
  return build_value(__func__, builder,
                     [&](vkc_builder& owner) { return matmul(owner.value(a, "a"), owner.value(b, "b")); });
}

vkc_value* vkc_reshape(vkc_builder* builder, vkc_value* x, const int64_t* shape, int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return reshape(b.value(x, "x"), dims_from(shape, rank, "shape"));
  });
}

vkc_value* vkc_broadcast_to(vkc_builder* builder, vkc_value* x, const int64_t* shape, int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return broadcast_to(b.value(x, "x"), dims_from(shape, rank, "shape"));
  });
}

vkc_value* vkc_transpose(vkc_builder* builder, vkc_value* x, const int64_t* order, int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return transpose(b.value(x, "x"), vector_from(order, rank, "order"));
  });
}

vkc_value* vkc_squeeze(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return squeeze(b.value(x, "x"), {axis}); });
}

vkc_value* vkc_unsqueeze(vkc_builder* builder, vkc_value* x, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) { return unsqueeze(b.value(x, "x"), {axis}); });
}

vkc_value* vkc_concat(vkc_builder* builder, vkc_value* const* parts, int32_t count, int64_t axis) {
  return build_value(__func__, builder,
                     [&](vkc_builder& b) { return concat(b.values(parts, count, "parts"), axis); });
}

vkc_value* vkc_slice(vkc_builder* builder, vkc_value* x, int64_t axis, int64_t start, int64_t stop,
                     int64_t step) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const Value whole = b.value(x, "x");
    return part_of(whole, slice_along(whole, axis, start, stop, step));
  });
}

vkc_value* vkc_with_slice(vkc_builder* builder, vkc_value* x, int64_t axis, int64_t start, int64_t stop,
                          int64_t step, vkc_value* update) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    const Value whole = b.value(x, "x");
    return with_part(whole, slice_along(whole, axis, start, stop, step), b.operand(update, "update"));
  });
}

vkc_value* vkc_take(vkc_builder* builder, vkc_value* x, vkc_value* indices, int64_t axis) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return take(b.value(x, "x"), b.value(indices, "indices", i32), axis);
  });
}

vkc_value* vkc_pad(vkc_builder* builder, vkc_value* x, const int64_t* before, const int64_t* after,
                   int32_t rank, vkc_value* fill) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return pad(b.value(x, "x"), dims_from(before, rank, "before"), dims_from(after, rank, "after"),
               b.operand(fill, "fill"));
  });
}

vkc_value* vkc_resize(vkc_builder* builder, vkc_value* x, const int64_t* axes, const int64_t* sizes,
                      int32_t count, vkc_interpolation interpolation) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return resize(b.value(x, "x"), vector_from(axes, count, "axes"), dims_from(sizes, count, "sizes"),
                  {.interpolation = pick(interpolations, interpolation, "interpolation")});
  });
}

vkc_value* vkc_conv(vkc_builder* builder, vkc_value* x, vkc_value* weights, vkc_value* bias, int64_t stride,
                    int64_t padding, int64_t groups) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    ConvOptions options = {square_window(stride, padding), groups};
    if (bias != nullptr) options.bias = b.value(bias, "bias");
    return conv(b.value(x, "x"), b.value(weights, "weights"), options);
  });
}

vkc_value* vkc_max_pool(vkc_builder* builder, vkc_value* x, int64_t kernel, int64_t stride, int64_t padding) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return max_pool(b.value(x, "x"), {kernel, kernel}, {square_window(stride, padding)});
  });
}

vkc_value* vkc_average_pool(vkc_builder* builder, vkc_value* x, int64_t kernel, int64_t stride,
                            int64_t padding) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return average_pool(b.value(x, "x"), {kernel, kernel}, {square_window(stride, padding)});
  });
}

vkc_value* vkc_random_uniform(vkc_builder* builder, vkc_value* seed, const int64_t* shape, int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return random_uniform(b.value(seed, "seed", u32), dims_from(shape, rank, "shape"));
  });
}

vkc_value* vkc_random_normal(vkc_builder* builder, vkc_value* seed, const int64_t* shape, int32_t rank) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return random_normal(b.value(seed, "seed", u32), dims_from(shape, rank, "shape"));
  });
}

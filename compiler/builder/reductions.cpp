#include "arg_reduce/arg_reduce.h"
#include "builder/arguments.h"
#include "cumulate/cumulate.h"
#include "matmul/matmul.h"
#include "reduce/reduce.h"
#include "softmax/softmax.h"

namespace vkc {
namespace {

Value reduce(std::string_view call, op::Reduce::Kind kind, const Value& x, const Axes& axes, bool keep_axes) {
  VKC_ASSIGN_OR_REFUSE(x, call, Axes reduced, resolve_axes(axes, x.rank()));
  if (reduced.empty()) return x;
  std::sort(reduced.begin(), reduced.end());
  const Value result = apply(op::Reduce{kind, reduced}, {x});
  return keep_axes ? result : squeeze(result, reduced);
}

Value arg_reduce(std::string_view call, op::ArgReduce::Kind kind, const Value& x, int64_t axis,
                 const ArgOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, call, axis, resolve_axis(axis, x.rank()));
  const Value result = apply(op::ArgReduce{kind, axis, options.last_of_ties, options.index_type}, {x});
  return options.keep_axis ? result : squeeze(result, {axis});
}

Value cumulate(std::string_view call, op::Cumulate::Kind kind, const Value& x, int64_t axis,
               const CumulateOptions& options) {
  VKC_ASSIGN_OR_REFUSE(x, call, axis, resolve_axis(axis, x.rank()));
  return apply(op::Cumulate{kind, axis, options.exclusive, options.reverse}, {x});
}

Value normalised_exponential(std::string_view call, const Value& x, int64_t axis, bool logarithm) {
  VKC_ASSIGN_OR_REFUSE(x, call, axis, resolve_axis(axis, x.rank()));
  return apply(op::Softmax{axis, logarithm}, {x});
}

bool multiplies(const Value& a, const Value& b) {
  if (a.rank() == 0 || b.rank() == 0) return false;
  const Dim inner = b.dim(b.rank() == 1 ? 0 : -2);
  if (inner.is_static() && a.dim(-1).is_static() && inner != a.dim(-1)) return false;
  return broadcast_shapes(dims_between(a, 0, a.rank() - 2), dims_between(b, 0, b.rank() - 2)).ok();
}

}  // namespace

Value sum(const Value& x, const Axes& axes, bool keep_axes) {
  return reduce("sum", op::Reduce::Kind::sum, x, axes, keep_axes);
}

Value mean(const Value& x, const Axes& axes, bool keep_axes) {
  return reduce("mean", op::Reduce::Kind::mean, x, axes, keep_axes);
}

Value prod(const Value& x, const Axes& axes, bool keep_axes) {
  return reduce("prod", op::Reduce::Kind::product, x, axes, keep_axes);
}

Value amax(const Value& x, const Axes& axes, bool keep_axes) {
  return reduce("amax", op::Reduce::Kind::max, x, axes, keep_axes);
}

Value amin(const Value& x, const Axes& axes, bool keep_axes) {
  return reduce("amin", op::Reduce::Kind::min, x, axes, keep_axes);
}

Value argmax(const Value& x, int64_t axis, const ArgOptions& options) {
  return arg_reduce("argmax", op::ArgReduce::Kind::max, x, axis, options);
}

Value argmin(const Value& x, int64_t axis, const ArgOptions& options) {
  return arg_reduce("argmin", op::ArgReduce::Kind::min, x, axis, options);
}

Value cumsum(const Value& x, int64_t axis, const CumulateOptions& options) {
  return cumulate("cumsum", op::Cumulate::Kind::sum, x, axis, options);
}

Value cumprod(const Value& x, int64_t axis, const CumulateOptions& options) {
  return cumulate("cumprod", op::Cumulate::Kind::product, x, axis, options);
}

Value softmax(const Value& x, int64_t axis) { return normalised_exponential("softmax", x, axis, false); }

Value log_softmax(const Value& x, int64_t axis) {
  return normalised_exponential("log_softmax", x, axis, true);
}

Value matmul(const Value& a, const Value& b) {
  if (!multiplies(a, b)) {
    return refuse(a, "matmul",
                  invalid("cannot multiply shapes {} and {}; expected [..., M, K] and [..., K, N]",
                          to_string(a.dims()), to_string(b.dims())));
  }
  if (b.rank() == 1) return squeeze(matmul(a, unsqueeze(b, {1})), {-1});
  if (a.rank() == 1) return squeeze(matmul(unsqueeze(a, {0}), b), {-2});
  const int64_t rank = std::max(a.rank(), b.rank());
  return apply(op::MatMul{}, {with_rank(a, rank), with_rank(b, rank)});
}

Value log_sum_exp(const Value& x, const Axes& axes, bool keep_axes) {
  const NamedCall call(x, "log_sum_exp");
  const Value real = as_floats(x);
  const Value largest = amax(real, axes, true);
  const Value shift = where(is_inf(largest), 0, largest);
  const Value result = log(sum(exp(real - shift), axes, true)) + shift;
  return cast(keep_axes ? result : squeeze(result, axes), x.dtype());
}

Value norm(const Value& x, double p, const Axes& axes, bool keep_axes) {
  const NamedCall call(x, "norm");
  VKC_TRY_OR_FAIL(x, check_norm_order(p));
  if (p == 1) return sum(abs(x), axes, keep_axes);
  const Value real = as_floats(x);
  if (p == 2) return cast(sqrt(sum(real * real, axes, keep_axes)), x.dtype());
  return cast(pow(sum(pow(abs(real), p), axes, keep_axes), 1 / p), x.dtype());
}

Value hardmax(const Value& x, int64_t axis) {
  const NamedCall call(x, "hardmax");
  VKC_ASSIGN_OR_FAIL(x, axis, resolve_axis(axis, x.rank()));
  const Value positions = aligned_at(arange(Builder::of(x), x.dim(axis)), axis, x.rank());
  return cast(equal(argmax(x, axis, {.keep_axis = true}), positions), x.dtype());
}

/// Gaussian elimination with partial pivoting, a few nodes for each column.
Value det(const Value& x) {
  constexpr int64_t largest = 256;
  const NamedCall call(x, "det");
  if (x.rank() < 2 || x.dim(-1) != x.dim(-2) || !x.dim(-1).is_static() || x.dim(-1).value() > largest ||
      !is_float(x.dtype())) {
    return fail(x, unsupported("expected square float matrices of a fixed size up to {}, found {}", largest,
                               to_string(TensorType{x.dtype(), x.dims()})));
  }
  const Dims batch = dims_between(x, 0, x.rank() - 2);
  Value rest = widened(x);
  Value product = filled(x, joined({batch, {1, 1}}), 1, rest.dtype());
  for (int64_t size = x.dim(-1).value(); size > 0; --size) {
    const Value chosen = argmax(abs(slice(rest, -1, 0, 1)), -2, {.keep_axis = true});
    const Value pivot_row = take_along_axis(rest, broadcast_to(chosen, joined({batch, {1, size}})), -2);
    const Value pivot = slice(pivot_row, -1, 0, 1);
    product = product * where(equal(chosen, 0), pivot, -pivot);
    const Value is_swapped = equal(unsqueeze(arange(Builder::of(x), size - 1) + 1, {1}), chosen);
    const Value others = where(is_swapped, slice(rest, -2, 0, 1), slice(rest, -2, 1, size));
    const Value factors = slice(others, -1, 0, 1) / where(equal(pivot, 0), 1, pivot);
    rest = slice(others, -1, 1, size) - factors * slice(pivot_row, -1, 1, size);
  }
  return cast(reshape(product, batch), x.dtype());
}

}  // namespace vkc

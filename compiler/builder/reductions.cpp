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

}  // namespace vkc

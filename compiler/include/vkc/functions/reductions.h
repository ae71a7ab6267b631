// Functions that combine the elements along axes.
#pragma once

#include <string_view>

#include "vkc/functions/layout.h"

#pragma GCC visibility push(default)
namespace vkc {

/// These reduce just the axes listed, which stay with size 1 if `keep_axes` is set.
Value sum(const Value& x, const Axes& axes, bool keep_axes = false);
Value mean(const Value& x, const Axes& axes, bool keep_axes = false);
Value prod(const Value& x, const Axes& axes, bool keep_axes = false);
Value amax(const Value& x, const Axes& axes, bool keep_axes = false);
Value amin(const Value& x, const Axes& axes, bool keep_axes = false);
/// log(sum(exp(x))), without overflow.
Value log_sum_exp(const Value& x, const Axes& axes, bool keep_axes = false);
/// sum(abs(x) ^ p) ^ (1 / p), for p of at least 1.
Value norm(const Value& x, double p, const Axes& axes, bool keep_axes = false);

struct ArgOptions {
  bool keep_axis = false;
  bool last_of_ties = false;
  DType index_type = i32;
};
Value argmax(const Value& x, std::int64_t axis, const ArgOptions& options = {});
Value argmin(const Value& x, std::int64_t axis, const ArgOptions& options = {});

struct CumulateOptions {
  /// Each result leaves out its own element.
  bool exclusive = false;
  /// From the end of the axis toward its start.
  bool reverse = false;
};
Value cumsum(const Value& x, std::int64_t axis, const CumulateOptions& options = {});
Value cumprod(const Value& x, std::int64_t axis, const CumulateOptions& options = {});

Value softmax(const Value& x, std::int64_t axis);
Value log_softmax(const Value& x, std::int64_t axis);
/// 1 at the first of the largest elements along `axis`, and 0 elsewhere.
Value hardmax(const Value& x, std::int64_t axis);

Value matmul(const Value& a, const Value& b);
/// For example einsum("...ij,...jk->...ik", {a, b}). Operands are contracted from left to right.
Value einsum(std::string_view equation, const std::vector<Value>& operands);
/// Of the matrices on the last two axes, whose size is fixed and at most 256.
Value det(const Value& x);

}  // namespace vkc
#pragma GCC visibility pop

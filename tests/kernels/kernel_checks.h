// What the tests of kernels and their tuning share.
#pragma once

#include <cmath>

#include "conv/conv.h"
#include "core/elements.h"
#include "lower/lower.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "softmax/softmax.h"
#include "support/example.h"

namespace vkc {

inline int64_t dispatches_of(const Plan& plan, std::string_view kernel) {
  return std::count_if(plan.dispatches.begin(), plan.dispatches.end(),
                       [&](const Dispatch& dispatch) { return dispatch.kernel->name == kernel; });
}

inline double relative_error(const Tensor& found, const Tensor& expected) {
  const Floats a = to_doubles(found);
  const Floats b = to_doubles(expected);
  double error = a.size() == b.size() ? 0 : HUGE_VAL;
  double norm = 0;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    error += (a[i] - b[i]) * (a[i] - b[i]);
    norm += b[i] * b[i];
  }
  return std::sqrt(error / norm);
}

/// Dense, depthwise and pointwise layers with a residual, none of a round size.
inline Value small_network(Example& e) {
  const Value stem = e.relu(e.conv(e.input({2, 3, 9, 11}), 20, 3));
  const Value wide = e.relu(e.conv(e.relu(e.conv(stem, 70)), 70, 3, 70));
  return e.conv(e.conv(e.map(ScalarOp::add, {stem, e.conv(wide, 20)}), 36, 3), 5);
}

}  // namespace vkc

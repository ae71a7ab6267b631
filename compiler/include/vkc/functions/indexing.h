// Functions that rank elements, or read and write them at computed positions.
#pragma once

#include "vkc/functions/layout.h"

namespace vkc {

struct TopKOptions {
  bool largest = true;
  DType index_type = i32;
};
struct TopKResult {
  Value values;
  Value indices;
};
/// The `k` largest or smallest elements along `axis`, best first. Of equal elements the earlier comes first,
/// and NaN counts as larger than every number.
TopKResult top_k(const Value& x, const Dim& k, std::int64_t axis, const TopKOptions& options = {});

/// Like take(), but each index picks one element. `indices` has the rank of `x`, and is no larger along the
/// other axes.
Value take_along_axis(const Value& x, const Value& indices, std::int64_t axis);

/// What an update does to the element that it lands on. Several land in their order.
enum class ScatterMode { replace, sum, product, max, min };

/// `x` with `updates` at the positions that take_along_axis() would read. An index that is out of range is
/// an error if it is a constant, and its update is left out otherwise.
Value put_along_axis(const Value& x, const Value& indices, const Value& updates, std::int64_t axis,
                     ScatterMode mode = ScatterMode::replace);
/// The same where the last axis of `indices` holds coordinates along the first axes of `x`, and each update
/// spans the remaining axes.
Value scatter(const Value& x, const Value& indices, const Value& updates,
              ScatterMode mode = ScatterMode::replace);

}  // namespace vkc

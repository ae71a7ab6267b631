// Sorting rows on the GPU; see shaders/sort/.
#pragma once

#include "gpu/gpu_tensor.h"

namespace vkc {

/// Both are contiguous [rows, kept].
struct SortedRows {
  /// Words that ascend. For unsigned integers in ascending order, they are the elements themselves.
  View keys;
  /// Where in its row each came from.
  View positions;
};

/// Sorts each row of a contiguous [rows, length] stably, and keeps the first `kept`: from 1 to the length.
/// NaN counts as larger than every number.
SortedRows sort_rows(PlanBuilder& plan, const View& source, DType dtype, bool descending, int64_t kept);

}  // namespace vkc

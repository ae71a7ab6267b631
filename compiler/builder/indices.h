// Checking and flattening indices.
#pragma once

#include "builder/arguments.h"

namespace vkc {

struct SliceBounds {
  Dim first, count;
  int64_t step;
};
/// Which positions Python's `start:stop:step` takes from an axis of `size`.
Result<SliceBounds> resolve_slice(const Dim& size, const Dim& start, const Dim& stop, int64_t step);
/// `size` elements from `start` on, along a resolved axis.
Value narrow(const Value& x, int64_t axis, const Dim& start, const Dim& size, int64_t step = 1);

/// That `indices`, if they are constant, are from -size to size - 1.
Status check_constant_indices(const Value& indices, const Dim& size);

/// The int32 row-major offsets in `sizes` of these coordinates, which broadcast; -1 where one lies outside.
Value flat_offsets(const std::vector<Value>& coordinates, const Dims& sizes);

}  // namespace vkc

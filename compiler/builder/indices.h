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

/// As int64, with `size` added to the negative ones.
Value counted_from_start(const Value& indices, const Dim& size);
/// int64 0, 1, 2... in the shape `dims`.
Value numbered(const Value& near, const Dims& dims);
/// Takes `rows` of `x`, whose first `count` axes are seen as one.
Value take_rows(const Value& x, int64_t count, const Value& rows);

/// The int32 row-major offsets in `sizes` of these coordinates, which broadcast; -1 where one lies outside.
Value flat_offsets(const std::vector<Value>& coordinates, const Dims& sizes);

}  // namespace vkc

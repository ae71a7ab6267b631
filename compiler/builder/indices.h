// Checking and flattening indices.
#pragma once

#include "builder/arguments.h"

namespace vkc {

/// That `indices`, if they are constant, are from -size to size - 1.
Status check_constant_indices(const Value& indices, const Dim& size);

/// The int32 row-major offsets in `sizes` of these coordinates, which broadcast; -1 where one lies outside.
Value flat_offsets(const std::vector<Value>& coordinates, const Dims& sizes);

}  // namespace vkc

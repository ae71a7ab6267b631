// The checks that shape rules share. Each lets pass what it cannot decide about a symbolic size.
#pragma once

#include "common/primitive.h"
#include "core/errors.h"

namespace vkc {

Status check_input_count(TypeSpan inputs, size_t count);
Status check_same_dtype(TypeSpan inputs);
Status check_same_rank(TypeSpan inputs);
Status check_float(const TensorType& type);
Status check_rank(std::string_view role, const TensorType& type, size_t rank);
Status check_integer(std::string_view role, const TensorType& type);
Status check_index_type(DType dtype);
Status check_shape(std::string_view role, const TensorType& type, const Dims& dims);
Status check_axis(int64_t axis, const TensorType& type);
/// That the attribute `name`, of `length` entries, has one for each axis of `type`.
Status check_per_axis(std::string_view name, size_t length, const TensorType& type);
/// From `least` to max_elements, so that the product of two cannot overflow.
Status check_range(std::string_view name, const Dims& values, int64_t least);

/// Whether both are numbers, and not the same one.
bool differ(const Dim& a, const Dim& b);
/// Whether `dim` is a number above 0.
bool is_positive(const Dim& dim);

/// The dimensions that inputs of one rank broadcast to, leaving out their last `skipped` axes.
Result<Dims> broadcast_dims(TypeSpan inputs, size_t skipped = 0);

/// "[1, 2, n]".
std::string list_text(const Dims& values);

}  // namespace vkc

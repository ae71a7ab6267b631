// Functions that make a tensor from sizes, positions or a seed.
#pragma once

#include "vkc/functions/elementwise.h"

#pragma GCC visibility push(default)
namespace vkc {

Value full(const Builder& builder, const Dims& dims, double value, DType dtype = f32);
/// The vector 0, 1, ..., length - 1.
Value arange(const Builder& builder, const Dim& length, DType dtype = i32);
/// Ones on the diagonal that lies `offset` above the main one.
Value eye(const Builder& builder, const Dim& rows, const Dim& columns, std::int64_t offset = 0,
          DType dtype = f32);
/// `on` at each index along a new axis of size `depth`, and `off` elsewhere. A negative index counts from the
/// end. Two numbers give float32.
Value one_hot(const Value& indices, const Dim& depth, std::int64_t axis = -1, const Operand& on = 1,
              const Operand& off = 0);

/// A size as a scalar, and several as an int64 vector, for computing with sizes that may be symbolic.
Value from_dim(const Builder& builder, const Dim& dim, DType dtype = i32);
Value from_dims(const Builder& builder, Dims dims);

/// float32 in [0, 1), or with mean 0 and deviation 1. `seed` is an integer scalar, such as a parameter. Each
/// element depends only on the seed's low 32 bits and its own position, so give each call a seed of its own.
Value random_uniform(const Value& seed, const Dims& dims);
Value random_normal(const Value& seed, const Dims& dims);

}  // namespace vkc
#pragma GCC visibility pop

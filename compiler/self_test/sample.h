// The inputs of a self-test.
#pragma once

#include "self_test/record.h"

namespace vkc {

/// Stretches or shrinks a uint8 tensor that has elements, with a triangle filter along each axis. The
/// arithmetic is in integers, so every machine gets the same bytes.
Result<Tensor> resample_bytes(const Tensor& bytes, const Shape& shape);

/// Refuses more than a blob may hold.
Status check_sample_bytes(std::span<const SampleInput> samples);
/// Whether restore_sample() can make an input of this type from it.
Status check_sample(const SampleInput& sample, DType dtype);
Result<Tensor> restore_sample(const SampleInput& sample, DType dtype);

}  // namespace vkc

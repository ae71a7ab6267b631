#pragma once

#include "self_test/record.h"

namespace vkc::cli {

/// What a self-test keeps of an input. A small one stays as it is, and so does one that bytes cannot stand
/// for.
Result<SampleInput> compact_sample(const TensorInfo& input, const Tensor& tensor);

}  // namespace vkc::cli

// What Gather and GatherElements share.
#pragma once

#include "common/primitive.h"

namespace vkc::op {

/// That `inputs` are data and indices, and that there is something to pick for a result of `dims`.
Status check_picks(TypeSpan inputs, int64_t axis, const Dims& dims);
/// The position that each index picks along an axis of `length`.
Ints picked_positions(const Tensor& indices, int64_t length);

}  // namespace vkc::op

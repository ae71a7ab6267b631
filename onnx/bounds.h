// Whether a size that is not known is left for the run to count, or its inputs must be frozen.
#pragma once

#include "vkc/builder.h"

namespace vkc::onnx {

/// For a bound within an axis: it is counted unless it is known, or is an input used as it is.
bool is_counted_bound(const Value& value);

/// For a size that nothing bounds, and whose capacity is so a guess. Here arithmetic on small integer inputs
/// does not count either: they are sizes themselves, and better frozen.
bool is_counted_size(const Value& value);

}  // namespace vkc::onnx

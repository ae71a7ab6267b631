#pragma once

#include "ir/graph.h"

namespace vkc {

/// The shape rule of If and Loop. Like any other it trusts nothing, and lets pass what it cannot decide.
Result<Types> infer_from_bodies(const Primitive& op, TypeSpan inputs, const Bodies& bodies);

/// Whether the types can still turn out equal, once symbols have values.
bool may_be_equal(const TensorType& a, const TensorType& b);

}  // namespace vkc

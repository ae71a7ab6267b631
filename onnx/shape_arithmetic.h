// Exporters compute shapes with ordinary operators. This follows such a computation back from its result, and
// works it out on the host in terms of the symbolic dimensions.
#pragma once

#include "common/attributes.h"
#include "vkc/builder.h"

namespace vkc::onnx {

/// The elements of `value`, if they are whole numbers that follow from constants and dimensions alone.
std::optional<Dims> known_dims(const Value& value);

/// The same as if floats did not round: what the exporter meant by size * (target / size).
std::optional<Dims> intended_dims(const Value& value);

/// The model inputs whose freezing would make `value` known. None if it is also computed from something
/// too large to be a shape, which is data.
Words deciding_inputs(const Value& value);

/// Whether `value` is not known, and freezing inputs would not make it so: it follows from data, or from
/// the counter of a loop.
bool is_computed_from_data(const Value& value);

}  // namespace vkc::onnx

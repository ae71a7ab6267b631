// Matching the caller's names and shapes to a model's inputs and outputs.
#pragma once

#include <span>

#include "core/dim_algebra.h"
#include "vkc/tensor.h"

namespace vkc {

struct Signature {
  std::vector<TensorInfo> inputs, outputs;
};

/// The position of `name`, or an error that lists the real names. `role` is "input" or "output".
Result<std::size_t> find_named(std::span<const TensorInfo> infos, std::string_view name,
                               std::string_view role);

/// A failure with the input or output named before it. Allocates nothing for success.
Status naming(std::string_view role, std::string_view name, const Status& status);

Status check_dtype(std::string_view role, const TensorInfo& info, DType dtype, std::string_view way_out);
Status check_takes_image(const TensorInfo& input);
/// Checks the rank and the fixed sizes. Allocates nothing unless it fails.
Status check_shape(const TensorInfo& input, const Shape& shape);
/// Checks `shape` against an input, whose every dimension is a number or a lone symbol, and adds the
/// values of its symbols to `symbols`.
Status bind_shape(const TensorInfo& input, const Shape& shape, SymbolValues& symbols);
Result<SymbolValues> bind_shapes(std::span<const TensorInfo> inputs, std::span<const Shape> shapes);

}  // namespace vkc

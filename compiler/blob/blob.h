// The file that holds a compiled model. docs/blob.md gives its layout.
#pragma once

#include "ir/graph.h"

namespace vkc {

/// Whether `bytes` start as a blob does. It may still be truncated or damaged.
bool is_blob(std::span<const std::byte> bytes);

Result<std::vector<std::byte>> write_blob(const Graph& graph);

/// The graph's constants borrow from `bytes`, and keep `owner` alive, if `bytes` are aligned to 16.
Result<Graph> read_blob(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = {});

}  // namespace vkc

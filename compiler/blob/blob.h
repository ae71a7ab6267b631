// The file that holds a compiled model. docs/blob.md gives its layout.
#pragma once

#include "ir/graph.h"

namespace vkc {

struct SelfTest;  // self_test/record.h

/// Whether `bytes` start as a blob does. It may still be truncated or damaged.
bool is_blob(std::span<const std::byte> bytes);

Result<std::vector<std::byte>> write_blob(const Graph& graph, const SelfTest* self_test = nullptr);

/// The graph's constants borrow from `bytes`, and keep `owner` alive, if `bytes` are aligned to 16.
/// `self_test` gets the blob's, if it has one.
Result<Graph> read_blob(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = {},
                        std::shared_ptr<const SelfTest>* self_test = nullptr);

}  // namespace vkc

#pragma once

#include "ir/graph.h"

namespace vkc {

/// Cuts each convolution and matrix product whose constant weights may not fit one binding of
/// `max_buffer_bytes` into several, which each give some of its output channels. Every sum stays whole.
Result<Graph> split_large_weights(Graph graph, std::int64_t max_buffer_bytes);

}  // namespace vkc

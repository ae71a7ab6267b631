// If and Loop as segments of one plan. Their results live in buffers of their own, which every path fills.
#pragma once

#include <functional>

#include "gpu/call.h"
#include "ir/graph.h"

namespace vkc {

/// Dispatches a body and gives its results. Whatever it makes of its arguments stays its own.
using LowerBody =
    std::function<Result<std::vector<GpuTensor>>(const Graph& body, std::vector<GpuTensor> arguments)>;

/// For an If or a Loop that has been through the padding pass.
Status lower_with_bodies(const Node& node, GpuCall& call, const LowerBody& lower_body);

}  // namespace vkc

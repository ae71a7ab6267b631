#pragma once

#include <map>

#include "gpu/tuning.h"
#include "ir/graph.h"
#include "plan/plan.h"

namespace vkc {

struct LowerOptions {
  DeviceTraits device;
  Tuning tuning;
  /// Puts guard bytes round every buffer that a kernel writes, and keeps all of them apart in host memory,
  /// where a test can look for stray writes.
  bool guards = false;
  /// Keeps feature maps and weights in fp16.
  bool halves = false;
  /// Layers that have a tuning of their own, by Dispatch::layer.
  std::map<std::uint64_t, Tuning> layers = {};
};

/// Turns a graph from `specialize` into dispatches.
Result<Plan> lower(const Graph& graph, const LowerOptions& options);

}  // namespace vkc

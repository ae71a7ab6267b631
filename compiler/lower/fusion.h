// Groups a static graph's nodes into the steps that are lowered together: Maps with each other, and with
// the kernel before them. It happens at load, so blobs hold no fusions and gain from later ones.
#pragma once

#include "gpu/call.h"
#include "ir/graph.h"

namespace vkc {

struct Step {
  const Node* kernel = nullptr;   ///< Any node but a Map; null if the step is only Maps.
  std::vector<const Node*> maps;  ///< In running order.
  const Node* resize = nullptr;   ///< Makes the first input of `kernel`, which does it as it loads.
};

/// In an order that can be run. `tensors` has one entry for each value of the graph.
std::vector<Step> fuse(const Graph& graph, std::span<GpuTensor> tensors);

/// Lowers a step that has a `resize`, of `source`.
Status lower_resizing(const Step& step, GpuTensor& source, GpuCall& call);

Expression expression_of(const std::vector<const Node*>& maps, std::span<GpuTensor> tensors);

}  // namespace vkc

// Every reason why a graph cannot become a plan for a device, or may fail once it has.
#pragma once

#include "ir/graph.h"
#include "plan/device_traits.h"
#include "plan/plan.h"

namespace vkc::cli {

struct Refusals {
  Words reasons;
  bool is_complete = true;   ///< False if nodes after the last reason were not reached.
  std::optional<Plan> plan;  ///< If there is no reason.
};

/// For a graph whose inputs have fixed shapes. Needs no driver.
Refusals find_refusals(const Graph& graph, const DeviceTraits& device);

/// A reason for each value that a loop carries whose size is not provably the same after an iteration.
Words find_unsteady_loops(const Graph& graph);

}  // namespace vkc::cli

#pragma once

#include <span>

#include "plan/plan.h"

namespace vkc {

/// Gives every resource its place, letting scratch share memory by lifetime, and fills in the plan's
/// sizes. Then puts a barrier before each dispatch that has a hazard with one since the last barrier.
void plan_memory(Plan& plan);

/// The memory that a resource takes.
struct Footprint {
  std::int64_t bytes = 0;
  std::int64_t alignment = resource_alignment;
};

/// Places scratch and barriers again, with what the driver says that images take. `footprints` go by
/// resource, and one of no bytes stands for the resource's own size.
void place_scratch(Plan& plan, std::span<const Footprint> footprints);

}  // namespace vkc

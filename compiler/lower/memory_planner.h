#pragma once

#include "plan/plan.h"

namespace vkc {

/// Gives every resource its place, letting scratch share memory by lifetime, and fills in the plan's
/// sizes. Then puts a barrier before each dispatch that has a hazard with one since the last barrier.
void plan_memory(Plan& plan);

}  // namespace vkc

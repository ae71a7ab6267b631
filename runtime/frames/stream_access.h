// The way into streams for the compiler, which makes them, and for tools that look inside.
#pragma once

#include "session/engine.h"
#include "vkc/stream.h"

namespace vkc {

struct StreamPlan;

struct StreamAccess {
  static SchedulerState& state(const Scheduler& scheduler) { return *scheduler.state_; }
  static StreamResult result(std::shared_ptr<const Slot> slot) { return StreamResult(std::move(slot)); }
  static Result<Stream> create(const Scheduler& scheduler, Signature signature,
                               std::shared_ptr<const Planner> planner, const StreamOptions& options);
  /// Of the size last submitted or prepared, if there is one.
  static std::shared_ptr<const StreamPlan> current_plan(const Stream& stream);
};

}  // namespace vkc

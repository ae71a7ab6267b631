// Where a chunk ends. Each function takes the work that is `open` to it and gives a position within that.
#pragma once

#include "frames/cost_model.h"

namespace vkc {

/// As far as `allowance_ms` of a budget reaches, which may be nowhere.
Position cut_by_time(const CostModel& costs, Span open, double allowance_ms, double budget_ms);

/// After the least work that is worth a chunk.
Position cut_at_grain(const CostModel& costs, Span open);

/// So that `frames` such chunks, of equal time and none empty, reach the end of the plan.
Position cut_evenly(const CostModel& costs, Position from, std::int64_t frames);

}  // namespace vkc

// What a plan's dispatches are likely to cost on a device, before any has run.
#pragma once

#include "frames/cost_model.h"
#include "plan/plan.h"

namespace vkc {

struct Adapter;

/// The memory that it binds, which is about what it reads and writes.
std::int64_t bound_bytes(const Dispatch& dispatch);

CostModel guess_costs(const Plan& plan, const Adapter& adapter);

/// The first workgroup of a part. `part` may be one past the last.
std::int64_t first_group(const Dispatch& dispatch, std::int64_t part);

}  // namespace vkc

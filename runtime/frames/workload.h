// What a plan's dispatches are likely to cost on a device, before any has run.
#pragma once

#include "frames/cost_model.h"
#include "plan/plan.h"

namespace vkc {

enum class DeviceClass { software, integrated, discrete };

/// The memory that it binds, which is about what it reads and writes.
std::int64_t bound_bytes(const Dispatch& dispatch);

CostModel guess_costs(const Plan& plan, DeviceClass device);

/// The first workgroup of a part. `part` may be one past the last.
std::int64_t first_group(const Dispatch& dispatch, std::int64_t part);

}  // namespace vkc

// The floor: what every Vulkan 1.1 phone gives, by the specification and Android's 2022 baseline profile.
#pragma once

#include "gpu/adapter.h"
#include "plan/plan.h"

namespace vkc {

/// Makes the adapter a device that has no more than the floor.
void clamp_to_floor(Adapter& adapter);

/// Measures each dispatch, its bindings and its SPIR-V against the floor. Planning never goes past a limit,
/// so a failure is a fault in vkc.
Status check_within_floor(const Plan& plan);

}  // namespace vkc

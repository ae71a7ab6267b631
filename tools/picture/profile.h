// Reads what `vkc bench --profile --json` prints.
#pragma once

#include <filesystem>
#include <string>

#include "frames/cost_model.h"
#include "plan/plan.h"

namespace vkc::cli {

/// Gives `costs` the time of each dispatch, and says where that was measured. A profile of another plan is
/// refused.
Result<std::string> apply_profile(const std::filesystem::path& path, const Plan& plan, CostModel& costs);

}  // namespace vkc::cli

#pragma once

#include "vkc/model.h"

namespace vkc::cli {

/// A line for each output, on how far `changed` is from `original` on the CPU reference, for seeded inputs.
Result<std::vector<std::string>> output_changes(const Model& original, const Model& changed);

}  // namespace vkc::cli

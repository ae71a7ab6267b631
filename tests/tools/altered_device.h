#pragma once

#include "support/callers_vulkan.h"

namespace vkc {

/// The real driver behind altered_device().
inline CallersVulkan& true_driver() { return *CallersVulkan::integrated_and_discrete()[0]; }

/// A device whose driver has `replacement` for the function of that name.
Device altered_device(std::string_view name, PFN_vkVoidFunction replacement);

}  // namespace vkc

// Checks the caller's semaphores before any work is planned or submitted for them.
#pragma once

#include "core/errors.h"
#include "vkc/vulkan.h"

namespace vkc {

inline Status check_sync(const VulkanSync& sync) {
  const auto check_side = [](std::span<const VkSemaphore> semaphores, std::size_t values,
                             std::string_view kind) {
    if (values == 0 || values == semaphores.size()) return Status();
    return invalid("expected no {0} value or one for each of the {1} {0} semaphores, found {2}", kind,
                   semaphores.size(), values);
  };
  VKC_TRY(check_side(sync.wait, sync.wait_values.size(), "wait"));
  return check_side(sync.signal, sync.signal_values.size(), "signal");
}

}  // namespace vkc

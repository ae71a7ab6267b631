// vkc on the caller's Vulkan objects. docs/engine-integration.md has the rules.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

#include "vkc/device_tensor.h"
#include "vkc/session.h"

namespace vkc {

/// What a submission waits for and signals.
struct VulkanSync {
  std::span<const VkSemaphore> wait, signal;
  /// Empty, or a value for each semaphore if any is a timeline semaphore.
  std::span<const std::uint64_t> wait_values, signal_values;
  VkFence fence = VK_NULL_HANDLE;
};

/// Session::submit with the caller's semaphores and fence.
Status submit(Session& session, const VulkanSync& sync);
/// Records a whole run into the caller's command buffer, outside a render pass. The session, and the tensors
/// set on it, must live until those commands are complete.
Status record(Session& session, VkCommandBuffer commands);

}  // namespace vkc

// What Vulkan tells of a physical device.
#pragma once

#include <optional>

#include "gpu/loader.h"
#include "plan/device_traits.h"
#include "vkc/vulkan.h"

namespace vkc {

/// A device with Vulkan 1.1, a compute queue, and the optional features that are or will be enabled.
struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceInfo info;
  DeviceTraits traits;
  VulkanFeatures features;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  VkPhysicalDeviceProperties properties = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  VkDeviceSize max_allocation_bytes = 0;
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;  ///< 0 if it cannot time its work.
  double nanoseconds_per_tick = 0;
  bool is_floor = false;  ///< See floor.h.
};

/// By default, with the first family that can compute and every feature on offer. Fails if it cannot be used.
Result<Adapter> describe_adapter(const InstanceFunctions& vulkan, VkPhysicalDevice handle,
                                 std::optional<std::uint32_t> queue_family = {},
                                 std::optional<VulkanFeatures> enabled = {});

}  // namespace vkc

// Vulkan's functions, in tables. vkc has no global of Vulkan's, so an app may link or load it in any way.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>

#include "vkc/status.h"

// All that vkc calls of Vulkan 1.1.
// clang-format off
#define VKC_INSTANCE_FUNCTIONS(F) \
  F(vkCreateDevice) F(vkEnumerateDeviceExtensionProperties) \
  F(vkEnumerateDeviceLayerProperties) F(vkEnumeratePhysicalDevices) F(vkGetDeviceProcAddr) \
  F(vkGetPhysicalDeviceFeatures2) F(vkGetPhysicalDeviceFormatProperties) \
  F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) \
  F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceQueueFamilyProperties)

#define VKC_DEVICE_FUNCTIONS(F) \
  F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) F(vkBeginCommandBuffer) \
  F(vkBindBufferMemory) F(vkBindImageMemory) F(vkCmdBindDescriptorSets) F(vkCmdBindPipeline) \
  F(vkCmdCopyBuffer) F(vkCmdCopyBufferToImage) F(vkCmdCopyQueryPoolResults) F(vkCmdDispatch) \
  F(vkCmdDispatchBase) F(vkCmdFillBuffer) F(vkCmdPipelineBarrier) F(vkCmdPushConstants) \
  F(vkCmdResetQueryPool) F(vkCmdUpdateBuffer) F(vkCmdWriteTimestamp) F(vkCreateBuffer) \
  F(vkCreateBufferView) F(vkCreateCommandPool) F(vkCreateComputePipelines) F(vkCreateDescriptorPool) \
  F(vkCreateDescriptorSetLayout) F(vkCreateFence) F(vkCreateImage) F(vkCreateImageView) \
  F(vkCreatePipelineCache) F(vkCreatePipelineLayout) F(vkCreateQueryPool) F(vkCreateSampler) \
  F(vkCreateSamplerYcbcrConversion) F(vkCreateShaderModule) F(vkDestroyBuffer) F(vkDestroyBufferView) \
  F(vkDestroyCommandPool) F(vkDestroyDescriptorPool) F(vkDestroyDescriptorSetLayout) F(vkDestroyDevice) \
  F(vkDestroyFence) F(vkDestroyImage) F(vkDestroyImageView) F(vkDestroyPipeline) F(vkDestroyPipelineCache) \
  F(vkDestroyPipelineLayout) F(vkDestroyQueryPool) F(vkDestroySampler) F(vkDestroySamplerYcbcrConversion) \
  F(vkDestroyShaderModule) F(vkEndCommandBuffer) F(vkFlushMappedMemoryRanges) F(vkFreeMemory) \
  F(vkGetBufferMemoryRequirements) F(vkGetDeviceQueue) F(vkGetFenceStatus) F(vkGetImageMemoryRequirements) \
  F(vkGetPipelineCacheData) F(vkInvalidateMappedMemoryRanges) F(vkMapMemory) F(vkMergePipelineCaches) \
  F(vkQueueSubmit) F(vkResetFences) F(vkUpdateDescriptorSets) F(vkWaitForFences)
// clang-format on

#define VKC_DECLARE_FUNCTION(name) PFN_##name name = nullptr;

namespace vkc {

struct InstanceFunctions {
  static Result<InstanceFunctions> load(PFN_vkGetInstanceProcAddr get, VkInstance instance);

  /// One outside the list, or null.
  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(get(instance, name));
  }

  PFN_vkGetInstanceProcAddr get = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VKC_INSTANCE_FUNCTIONS(VKC_DECLARE_FUNCTION)
};

struct DeviceFunctions {
  Status load(const InstanceFunctions& instance, VkDevice handle);

  VkDevice device = VK_NULL_HANDLE;
  VKC_DEVICE_FUNCTIONS(VKC_DECLARE_FUNCTION)
};

/// The system's Vulkan loader, which stays open while this lives.
struct Loader {
  /// `get` is null if there is none.
  static Loader open();

  std::shared_ptr<void> library;
  PFN_vkGetInstanceProcAddr get = nullptr;
};

}  // namespace vkc

// Stands in for Unity's header, as IUnityGraphics.h does.
#pragma once

#include <vulkan/vulkan_core.h>

struct UnityVulkanInstance {
  VkInstance instance;
  VkPhysicalDevice physicalDevice;
  VkDevice device;
  VkQueue graphicsQueue;
  PFN_vkGetInstanceProcAddr getInstanceProcAddr;
  unsigned queueFamilyIndex;
};

struct UnityVulkanImage {
  VkImage image;
  VkImageLayout layout;
  VkImageUsageFlags usage;
  VkFormat format;
  VkExtent3D extent;
  VkImageTiling tiling;
};

struct UnityVulkanBuffer {
  VkBuffer buffer;
  size_t sizeInBytes;
  VkBufferUsageFlags usage;
};

struct UnityVulkanRecordingState {
  VkCommandBuffer commandBuffer;
  unsigned long long currentFrameNumber, safeFrameNumber;
};

enum UnityVulkanResourceAccessMode { kUnityVulkanResourceAccess_PipelineBarrier };
enum UnityVulkanEventRenderPassPreCondition {
  kUnityVulkanRenderPass_DontCare,
  kUnityVulkanRenderPass_EnsureOutside
};
enum UnityVulkanGraphicsQueueAccess {
  kUnityVulkanGraphicsQueueAccess_DontCare,
  kUnityVulkanGraphicsQueueAccess_Allow
};
enum UnityVulkanEventConfigFlagBits {
  kUnityVulkanEventConfigFlag_EnsurePreviousFrameSubmission = 1,
  kUnityVulkanEventConfigFlag_FlushCommandBuffers = 2,
  kUnityVulkanEventConfigFlag_SyncWorkerThreads = 4,
  kUnityVulkanEventConfigFlag_ModifiesCommandBuffersState = 8
};

struct UnityVulkanPluginEventConfig {
  UnityVulkanEventRenderPassPreCondition renderPassPrecondition;
  UnityVulkanGraphicsQueueAccess graphicsQueueAccess;
  uint32_t flags;
};

constexpr const VkImageSubresource* UnityVulkanWholeImage = nullptr;

struct IUnityGraphicsVulkan {
  virtual ~IUnityGraphicsVulkan() = default;
  virtual void ConfigureEvent(int event, const UnityVulkanPluginEventConfig* config) = 0;
  virtual UnityVulkanInstance Instance() = 0;
  virtual bool CommandRecordingState(UnityVulkanRecordingState* state,
                                     UnityVulkanGraphicsQueueAccess queue) = 0;
  virtual bool AccessTexture(void* texture, const VkImageSubresource* part, VkImageLayout layout,
                             VkPipelineStageFlags stage, VkAccessFlags kind,
                             UnityVulkanResourceAccessMode mode, UnityVulkanImage* image) = 0;
  virtual bool AccessBuffer(void* native, VkPipelineStageFlags stage, VkAccessFlags kind,
                            UnityVulkanResourceAccessMode mode, UnityVulkanBuffer* buffer) = 0;
};

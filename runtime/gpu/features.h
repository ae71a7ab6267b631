// The optional features of a device: which it has, and how they are asked for.
#pragma once

#include <string_view>

#include "gpu/cooperative_matrix.h"
#include "gpu/vulkan_support.h"
#include "vkc/vulkan.h"

namespace vkc {

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name);
Result<std::vector<VkExtensionProperties>> extensions_of(const InstanceFunctions& vulkan,
                                                         VkPhysicalDevice device);

/// Those that vkc can use and the device has.
Result<VulkanFeatures> offered_features(const InstanceFunctions& vulkan, VkPhysicalDevice device);
/// All that a device with these features is to be created with.
Result<VulkanWishes> wishes_for(const InstanceFunctions& vulkan, VkPhysicalDevice device,
                                const VulkanFeatures& features);
/// That the device has all that is said to be enabled.
Status check_offered(const InstanceFunctions& vulkan, VkPhysicalDevice device, const VulkanFeatures& enabled);

/// Puts `item` into the pNext chain that starts at `head`.
template <class Head, class Item>
void link(Head& head, Item& item) {
  item.pNext = head.pNext;
  head.pNext = &item;
}

/// Vulkan's structs for some features, chained from `head` and set to true: ready to be asked or requested.
struct FeatureChain {
  explicit FeatureChain(const VulkanFeatures& features);
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  VulkanFeatures features() const;

  VkPhysicalDeviceFeatures2 head = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceShaderFloat16Int8Features float16 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceSamplerYcbcrConversionFeatures ycbcr = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SAMPLER_YCBCR_CONVERSION_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT subgroups = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
  VkPhysicalDeviceVulkanMemoryModelFeatures memory_model = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES};
  cooperative_matrix::Features matrices;
};

}  // namespace vkc

#include "gpu/features.h"

#include <vulkan/vulkan_android.h>

#include <algorithm>
#include <array>

#include "core/errors.h"

namespace vkc {
namespace {

struct Feature {
  bool VulkanFeatures::*flag;
  std::string_view name;
  std::array<const char*, 2> extensions;
};

constexpr std::array<Feature, 4> every_feature = {{
    {&VulkanFeatures::shader_float16, "shader_float16", {VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME}},
    {&VulkanFeatures::sampler_ycbcr_conversion, "sampler_ycbcr_conversion", {}},
    {&VulkanFeatures::subgroup_size_control,
     "subgroup_size_control",
     {VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME}},
    {&VulkanFeatures::cooperative_matrix,
     "cooperative_matrix",
     {cooperative_matrix::extension, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME}},
}};

Result<VulkanFeatures> supported_features(const InstanceFunctions& vulkan, VkPhysicalDevice device,
                                          bool with_matrices) {
  VKC_ASSIGN(const auto extensions, extensions_of(vulkan, device));
  VulkanFeatures possible;
  for (const Feature& feature : every_feature) {
    possible.*feature.flag =
        std::all_of(feature.extensions.begin(), feature.extensions.end(),
                    [&](const char* name) { return name == nullptr || has_extension(extensions, name); });
  }
  possible.cooperative_matrix = possible.cooperative_matrix && with_matrices;
  FeatureChain chain(possible);
  vulkan.vkGetPhysicalDeviceFeatures2(device, &chain.head);
  return chain.features();
}

/// An older validation layer takes the structs and the SPIR-V of cooperative matrices for errors.
Result<bool> layers_know_matrices(const InstanceFunctions& vulkan, VkPhysicalDevice device) {
  VKC_ASSIGN(const auto layers,
             enumerate(VkLayerProperties(), vulkan.vkEnumerateDeviceLayerProperties, device));
  return std::none_of(layers.begin(), layers.end(), [](const VkLayerProperties& layer) {
    return std::string_view(layer.layerName).ends_with("_validation") &&
           layer.specVersion < cooperative_matrix::first_known_to;
  });
}

}  // namespace

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const VkExtensionProperties& extension) { return extension.extensionName == name; });
}

Result<std::vector<VkExtensionProperties>> extensions_of(const InstanceFunctions& vulkan,
                                                         VkPhysicalDevice device) {
  return enumerate(VkExtensionProperties(), vulkan.vkEnumerateDeviceExtensionProperties, device, nullptr);
}

Result<VulkanFeatures> offered_features(const InstanceFunctions& vulkan, VkPhysicalDevice device) {
  VKC_ASSIGN(const bool with_matrices, layers_know_matrices(vulkan, device));
  return supported_features(vulkan, device, with_matrices);
}

Result<VulkanWishes> wishes_for(const InstanceFunctions& vulkan, VkPhysicalDevice device,
                                const VulkanFeatures& features) {
  VulkanWishes wishes = {features};
  for (const Feature& feature : every_feature) {
    for (const char* name : feature.extensions) {
      if (features.*feature.flag && name != nullptr) wishes.extensions.push_back(name);
    }
  }
  VKC_ASSIGN(const auto offered, extensions_of(vulkan, device));
  // A device that has it must be created with it. vkc uses nothing that such a device may lack.
  constexpr const char* portability_subset = "VK_KHR_portability_subset";
  if (has_extension(offered, portability_subset)) wishes.extensions.push_back(portability_subset);
  // For wrap_hardware_buffer. The first extension needs the second.
  constexpr const char* hardware_buffers = VK_ANDROID_EXTERNAL_MEMORY_ANDROID_HARDWARE_BUFFER_EXTENSION_NAME;
  constexpr const char* foreign_queues = VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME;
  if (has_extension(offered, hardware_buffers) && has_extension(offered, foreign_queues))
    wishes.extensions.insert(wishes.extensions.end(), {hardware_buffers, foreign_queues});
  return wishes;
}

Status check_offered(const InstanceFunctions& vulkan, VkPhysicalDevice device,
                     const VulkanFeatures& enabled) {
  VKC_ASSIGN(const VulkanFeatures supported, supported_features(vulkan, device, enabled.cooperative_matrix));
  for (const Feature& feature : every_feature) {
    if (!(enabled.*feature.flag) || supported.*feature.flag) continue;
    return invalid(
        "{} is said to be enabled, but the device does not have it; set only what vulkan_wishes() gave",
        feature.name);
  }
  return {};
}

FeatureChain::FeatureChain(const VulkanFeatures& features) {
  const auto add = [&](bool wanted, auto& item, auto&... flags) {
    if (!wanted) return;
    link(head, item);
    ((flags = VK_TRUE), ...);
  };
  add(features.shader_float16, float16, float16.shaderFloat16);
  add(features.sampler_ycbcr_conversion, ycbcr, ycbcr.samplerYcbcrConversion);
  add(features.subgroup_size_control, subgroups, subgroups.subgroupSizeControl,
      subgroups.computeFullSubgroups);
  add(features.cooperative_matrix, matrices, matrices.cooperative_matrix);
  // With the memory model but not its device scope, no shader could use an ordinary atomic.
  add(features.cooperative_matrix, memory_model, memory_model.vulkanMemoryModel,
      memory_model.vulkanMemoryModelDeviceScope);
}

VulkanFeatures FeatureChain::features() const {
  const auto all = [](auto... flags) { return ((flags != VK_FALSE) && ...); };
  return {.shader_float16 = all(float16.shaderFloat16),
          .sampler_ycbcr_conversion = all(ycbcr.samplerYcbcrConversion),
          .subgroup_size_control = all(subgroups.subgroupSizeControl, subgroups.computeFullSubgroups),
          .cooperative_matrix = all(matrices.cooperative_matrix, memory_model.vulkanMemoryModel,
                                    memory_model.vulkanMemoryModelDeviceScope)};
}

Result<VulkanWishes> vulkan_wishes(PFN_vkGetInstanceProcAddr get_instance_proc_addr, VkInstance instance,
                                   VkPhysicalDevice physical_device) {
  return without_exceptions([&]() -> Result<VulkanWishes> {
    if (get_instance_proc_addr == nullptr || instance == VK_NULL_HANDLE || physical_device == VK_NULL_HANDLE)
      return invalid("expected vkGetInstanceProcAddr, an instance and a physical device, found a null one");
    VKC_ASSIGN(const InstanceFunctions vulkan, InstanceFunctions::load(get_instance_proc_addr, instance));
    VKC_ASSIGN(const VulkanFeatures features, offered_features(vulkan, physical_device));
    return wishes_for(vulkan, physical_device, features);
  });
}

}  // namespace vkc

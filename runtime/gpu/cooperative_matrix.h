// What vkc uses of VK_KHR_cooperative_matrix, which Vulkan's headers have only from 1.3.255.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace vkc::cooperative_matrix {

inline constexpr const char* extension = "VK_KHR_cooperative_matrix";
inline constexpr std::uint32_t spirv_capability = 6022;
inline constexpr std::uint32_t first_known_to = VK_MAKE_API_VERSION(0, 1, 3, 255);

/// VkPhysicalDeviceCooperativeMatrixFeaturesKHR
struct Features {
  VkStructureType type = static_cast<VkStructureType>(1000506000);
  void* pNext = nullptr;
  VkBool32 cooperative_matrix = VK_FALSE;
  VkBool32 robust_buffer_access = VK_FALSE;
};

enum class Component : std::int32_t { float16 = 0, float32 = 1 };
enum class Scope : std::int32_t { subgroup = 3 };

/// VkCooperativeMatrixPropertiesKHR
struct Properties {
  VkStructureType type = static_cast<VkStructureType>(1000506001);
  void* pNext = nullptr;
  std::uint32_t m = 0, n = 0, k = 0;
  Component a = {}, b = {}, c = {}, result = {};
  VkBool32 saturates = VK_FALSE;
  Scope scope = Scope::subgroup;
};

inline constexpr const char* get_properties_name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
using GetProperties = VkResult(VKAPI_PTR*)(VkPhysicalDevice, std::uint32_t*, Properties*);

}  // namespace vkc::cooperative_matrix

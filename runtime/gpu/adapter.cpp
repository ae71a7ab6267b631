#include "gpu/adapter.h"

#include <algorithm>

#include "core/errors.h"
#include "core/text.h"
#include "gpu/features.h"

namespace vkc {
namespace {

std::string version_text(std::uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

const char* kind_name(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return "discrete";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "integrated";
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return "virtual";
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "software";
    default: return "other";
  }
}

GpuFamily family_of(std::uint32_t vendor, const VkPhysicalDeviceDriverProperties& driver) {
  if (driver.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER) return GpuFamily::swiftshader;
  if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
    // Lavapipe's driverVersion is a constant; only its text has the release.
    const bool old = std::string_view(driver.driverInfo).starts_with("Mesa 22");
    return old ? GpuFamily::lavapipe_22 : GpuFamily::lavapipe;
  }
  switch (vendor) {
    case 0x5143: return GpuFamily::adreno;
    case 0x13b5: return GpuFamily::mali;
    case 0x10de: return GpuFamily::nvidia;
    case 0x1002: return GpuFamily::amd;
    case 0x8086: return GpuFamily::intel;
    default: return GpuFamily::generic;
  }
}

/// The properties beyond Vulkan 1.0's. Those of an extension that the device lacks stay zero.
struct Details {
  VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties allocations = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  VkPhysicalDeviceShaderCoreBuiltinsPropertiesARM arm = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_BUILTINS_PROPERTIES_ARM};
};

Result<Details> details_of(const InstanceFunctions& vulkan, VkPhysicalDevice handle) {
  VKC_ASSIGN(const auto extensions, extensions_of(vulkan, handle));
  Details details;
  VkPhysicalDeviceProperties2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &details.subgroups};
  link(query, details.allocations);
  const auto add = [&](std::string_view extension, auto& item) {
    if (has_extension(extensions, extension)) link(query, item);
  };
  add(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, details.driver);
  add(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, details.sizes);
  add(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, details.nvidia);
  add(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME, details.amd);
  add(VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME, details.arm);
  vulkan.vkGetPhysicalDeviceProperties2(handle, &query);
  return details;
}

Result<int> matrix_side_of(const InstanceFunctions& vulkan, VkPhysicalDevice handle) {
  using namespace cooperative_matrix;
  const auto get = vulkan.find<GetProperties>(get_properties_name);
  if (get == nullptr) return 0;
  VKC_ASSIGN(const auto kinds, enumerate(Properties(), get, handle));
  uint32_t side = 0;
  for (const Properties& kind : kinds) {
    using enum Component;
    if ((kind.m == 16 || kind.m == 8) && kind.n == kind.m && kind.k == kind.m && kind.a == float16 &&
        kind.b == float16 && kind.c == float32 && kind.result == float32 && kind.scope == Scope::subgroup) {
      side = std::max(side, kind.m);
    }
  }
  return static_cast<int>(side);
}

Result<DeviceTraits> traits_of(const InstanceFunctions& vulkan, const Adapter& adapter,
                               const Details& details) {
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  const VulkanFeatures& features = adapter.features;
  DeviceTraits traits = {.family = family_of(adapter.properties.vendorID, details.driver),
                         .max_buffer_bytes = limits.maxStorageBufferRange,
                         .max_uniform_bytes = limits.maxUniformBufferRange,
                         .max_texels = limits.maxTexelBufferElements,
                         .max_image_side = limits.maxImageDimension2D,
                         .max_image_layers = limits.maxImageArrayLayers};
  if (details.driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) traits.max_loop_iterations = 65535;

  traits.fp16_arithmetic = features.shader_float16;
  traits.subgroup_arithmetic =
      (details.subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
      (details.subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT) != 0;
  constexpr uint32_t matrix_kernel_buffers = 5;
  if (features.cooperative_matrix && features.shader_float16 && features.subgroup_size_control &&
      limits.maxPerStageDescriptorStorageBuffers >= matrix_kernel_buffers) {
    VKC_ASSIGN(traits.matrix_side, matrix_side_of(vulkan, adapter.handle));
  }
  if (details.sizes.minSubgroupSize == details.sizes.maxSubgroupSize)
    traits.subgroup_size = static_cast<int>(details.subgroups.subgroupSize);
  traits.compute_units = static_cast<int>(std::max(
      {details.nvidia.shaderSMCount, details.amd.activeComputeUnitCount, details.arm.shaderCoreCount}));
  return traits;
}

DeviceInfo info_of(const VkPhysicalDeviceProperties& properties,
                   const VkPhysicalDeviceDriverProperties& driver) {
  const std::string name = driver.driverName[0] != '\0' ? driver.driverName : "driver";
  const std::string version =
      driver.driverInfo[0] != '\0' ? driver.driverInfo : version_text(properties.driverVersion);
  return {.name = printable(properties.deviceName),
          .driver = printable(name + ' ' + version),
          .vulkan_version = version_text(properties.apiVersion),
          .kind = kind_name(properties.deviceType)};
}

Status choose_queue(const InstanceFunctions& vulkan, std::optional<std::uint32_t> wanted, Adapter& adapter) {
  const auto families =
      enumerate(VkQueueFamilyProperties(), vulkan.vkGetPhysicalDeviceQueueFamilyProperties, adapter.handle);
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 || wanted.value_or(i) != i) continue;
    adapter.queue_family = i;
    adapter.nanoseconds_per_tick = adapter.properties.limits.timestampPeriod;
    adapter.timestamp_bits = adapter.nanoseconds_per_tick > 0 ? families[i].timestampValidBits : 0;
    return {};
  }
  return invalid("expected a queue family with VK_QUEUE_COMPUTE_BIT, found none at index {} of {}",
                 wanted.value_or(0), families.size());
}

}  // namespace

Result<Adapter> describe_adapter(const InstanceFunctions& vulkan, VkPhysicalDevice handle,
                                 std::optional<std::uint32_t> queue_family,
                                 std::optional<VulkanFeatures> enabled) {
  Adapter adapter = {.handle = handle};
  vulkan.vkGetPhysicalDeviceProperties(handle, &adapter.properties);
  if (adapter.properties.apiVersion < VK_API_VERSION_1_1)
    return unsupported("expected a Vulkan 1.1 device, found {}", version_text(adapter.properties.apiVersion));
  adapter.type = adapter.properties.deviceType;
  VKC_TRY(choose_queue(vulkan, queue_family, adapter));
  if (enabled) VKC_TRY(check_offered(vulkan, handle, *enabled));
  VKC_ASSIGN(adapter.features, enabled ? *enabled : offered_features(vulkan, handle));
  vulkan.vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  VKC_ASSIGN(const Details details, details_of(vulkan, handle));
  adapter.max_allocation_bytes = details.allocations.maxMemoryAllocationSize;
  adapter.info = info_of(adapter.properties, details.driver);
  VKC_ASSIGN(adapter.traits, traits_of(vulkan, adapter, details));
  return adapter;
}

}  // namespace vkc

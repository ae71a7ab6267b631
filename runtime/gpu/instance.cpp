#include "gpu/instance.h"

#include <algorithm>
#include <mutex>

#include "core/text.h"

namespace vkc {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr const char* portability_subset = "VK_KHR_portability_subset";

/// volk keeps the instance's functions in globals, so one instance at a time may use them.
std::unique_lock<std::mutex> lock_volk() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

Status no_driver(std::string_view found) {
  return failure(StatusCode::device_error,
                 "expected a Vulkan 1.1 device, found {}; install your GPU's Vulkan driver (on Debian, "
                 "mesa-vulkan-drivers also runs without a GPU), or use the CPU reference (--backend cpu)",
                 found);
}

template <class Item, class Function, class... Args>
std::vector<Item> enumerate(Function function, Args... args) {
  std::uint32_t count = 0;
  function(args..., &count, nullptr);
  std::vector<Item> items(count);
  if (count > 0) function(args..., &count, items.data());
  items.resize(count);
  return items;
}

bool has_extension(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const VkExtensionProperties& extension) { return extension.extensionName == name; });
}

VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                               VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data,
                                               void* handler) {
  (*static_cast<Instance::MessageHandler*>(handler))(data->pMessage);
  return VK_FALSE;
}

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

DeviceTraits traits_of(const VkPhysicalDeviceProperties& properties,
                       const VkPhysicalDeviceDriverProperties& driver) {
  const VkPhysicalDeviceLimits& limits = properties.limits;
  DeviceTraits traits = {.family = family_of(properties.vendorID, driver),
                         .max_buffer_bytes = limits.maxStorageBufferRange,
                         .max_uniform_bytes = limits.maxUniformBufferRange,
                         .max_texels = limits.maxTexelBufferElements,
                         .max_image_side = limits.maxImageDimension2D,
                         .max_image_layers = limits.maxImageArrayLayers};
  if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) traits.max_loop_iterations = 65535;
  return traits;
}

std::optional<Adapter> describe_adapter(VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(handle, &properties);
  const auto queues = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, handle);
  const auto queue = std::find_if(queues.begin(), queues.end(), [](const VkQueueFamilyProperties& family) {
    return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (properties.apiVersion < VK_API_VERSION_1_1 || queue == queues.end()) return std::nullopt;

  const auto extensions =
      enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, handle, nullptr);
  VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  if (has_extension(extensions, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    VkPhysicalDeviceProperties2 query = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &driver};
    vkGetPhysicalDeviceProperties2(handle, &query);
  }
  const std::string name = driver.driverName[0] != '\0' ? driver.driverName : "driver";
  const std::string version =
      driver.driverInfo[0] != '\0' ? driver.driverInfo : version_text(properties.driverVersion);
  Adapter adapter = {
      .handle = handle,
      .info = {.name = printable(properties.deviceName),
               .driver = printable(name + ' ' + version),
               .vulkan_version = version_text(properties.apiVersion),
               .kind = kind_name(properties.deviceType)},
      .traits = traits_of(properties, driver),
      .type = properties.deviceType,
      .queue_family = static_cast<std::uint32_t>(queue - queues.begin()),
      .timestamp_bits = properties.limits.timestampPeriod > 0 ? queue->timestampValidBits : 0,
      .nanoseconds_per_tick = properties.limits.timestampPeriod,
      .storage_alignment = static_cast<std::int64_t>(properties.limits.minStorageBufferOffsetAlignment),
      .uniform_alignment = static_cast<std::int64_t>(properties.limits.minUniformBufferOffsetAlignment),
      .is_portability_subset = has_extension(extensions, portability_subset)};
  vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  return adapter;
}

}  // namespace

Result<std::unique_ptr<Instance>> Instance::create(MessageHandler on_validation_message) {
  std::unique_ptr<Instance> instance(new Instance(std::move(on_validation_message)));
  VKC_TRY(instance->open());
  return instance;
}

Status Instance::open() {
  const auto lock = lock_volk();
  if (volkInitialize() != VK_SUCCESS) return no_driver("no Vulkan loader (libvulkan)");
  if (volkGetInstanceVersion() < VK_API_VERSION_1_1) return no_driver("a loader for Vulkan 1.0");

  const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "vkc", .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  std::vector<const char*> extensions;
  if (has_extension(enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
                    VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }
  const VkValidationFeatureEnableEXT synchronisation =
      VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                            .enabledValidationFeatureCount = 1,
                                            .pEnabledValidationFeatures = &synchronisation};
  if (on_message_) {
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validation_layer;
  }
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();

  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = vkCreateInstance(&info, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return no_driver("no Vulkan driver");
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    return unsupported(
        "validation needs {}, which is not installed; on Debian, install vulkan-validationlayers",
        validation_layer);
  }
  VKC_TRY(check(result, "create an instance"));
  handle_ = created;
  volkLoadInstanceOnly(handle_);

  if (on_message_) {
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = forward_message,
        .pUserData = &on_message_};
    VKC_TRY(
        check(vkCreateDebugUtilsMessengerEXT(handle_, &messenger, nullptr, &messenger_), "watch validation"));
  }
  const auto devices = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle_);
  for (VkPhysicalDevice device : devices) {
    if (std::optional<Adapter> adapter = describe_adapter(device)) adapters_.push_back(*std::move(adapter));
  }
  if (!adapters_.empty()) return {};
  return no_driver(devices.empty() ? "a driver without a device"
                                   : "only devices without it or without compute");
}

Instance::~Instance() {
  if (handle_ == VK_NULL_HANDLE) return;
  const auto lock = lock_volk();
  volkLoadInstanceOnly(handle_);
  if (messenger_ != VK_NULL_HANDLE) vkDestroyDebugUtilsMessengerEXT(handle_, messenger_, nullptr);
  vkDestroyInstance(handle_, nullptr);
}

Result<Vulkan> Instance::create_device(const Adapter& adapter) const {
  const auto lock = lock_volk();
  volkLoadInstanceOnly(handle_);
  const float priority = 0.5F;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = adapter.queue_family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = adapter.is_portability_subset ? 1U : 0U,
                                   .ppEnabledExtensionNames = &portability_subset};
  Vulkan vulkan = {};
  VKC_TRY(check(vkCreateDevice(adapter.handle, &info, nullptr, &vulkan.device), "open " + adapter.info.name));
  volkLoadDeviceTable(&vulkan, vulkan.device);
  return vulkan;
}

}  // namespace vkc

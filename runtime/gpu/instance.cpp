#include "gpu/instance.h"

#include <algorithm>

#include "gpu/features.h"
#include "gpu/vulkan_support.h"

namespace vkc {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

Status no_driver(std::string_view found) {
  return failure(StatusCode::device_error,
                 "expected a Vulkan 1.1 device, found {}; install your GPU's Vulkan driver (on Debian, "
                 "mesa-vulkan-drivers also runs without a GPU), or use the CPU reference (--backend cpu)",
                 found);
}

int preference(const Adapter& adapter) {
  switch (adapter.type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
  }
}

}  // namespace

Result<std::unique_ptr<Instance>> Instance::create(MessageHandler on_validation_message,
                                                   std::vector<const char*> extensions, Loader loader) {
  std::unique_ptr<Instance> instance(new Instance(std::move(on_validation_message), std::move(loader)));
  VKC_TRY(instance->open(std::move(extensions)));
  return instance;
}

Status Instance::open(std::vector<const char*> extensions) {
  if (loader_.get == nullptr) return no_driver("no Vulkan loader (libvulkan)");
  VKC_TRY(create_handle(std::move(extensions)));
  VKC_ASSIGN(vulkan_, InstanceFunctions::load(loader_.get, handle_));
  if (on_message_) VKC_TRY(watch_validation());
  return find_adapters();
}

Status Instance::find_adapters() {
  const auto listed = enumerate(VkPhysicalDevice(), vulkan_.vkEnumeratePhysicalDevices, handle_);
  // The loader also fails if its drivers find no device.
  if (!listed && listed.status().code() != StatusCode::device_error) return listed.status();
  const std::vector<VkPhysicalDevice> devices = listed ? *listed : std::vector<VkPhysicalDevice>();
  for (VkPhysicalDevice device : devices) {
    Result<Adapter> adapter = describe_adapter(vulkan_, device);
    // Passing over a GPU for want of memory would renumber the devices, and might choose a software one.
    if (adapter.status().code() == StatusCode::out_of_memory) return adapter.status();
    if (adapter) adapters_.push_back(*std::move(adapter));
  }
  if (!adapters_.empty()) return {};
  return no_driver(devices.empty() ? "a driver without a device"
                                   : "only devices without it or without compute");
}

Status Instance::create_handle(std::vector<const char*> extensions) {
  const InstanceFunctions global = {loader_.get};
  if (global.find<PFN_vkEnumerateInstanceVersion>("vkEnumerateInstanceVersion") == nullptr)
    return no_driver("a loader for Vulkan 1.0");
  const auto list =
      global.find<PFN_vkEnumerateInstanceExtensionProperties>("vkEnumerateInstanceExtensionProperties");

  const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "vkc", .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  VKC_ASSIGN(const auto offered, enumerate(VkExtensionProperties(), list, nullptr));
  if (has_extension(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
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
  const VkResult result = global.find<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return no_driver("no Vulkan driver");
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    return unsupported(
        "validation needs {}, which is not installed; on Debian, install vulkan-validationlayers",
        validation_layer);
  }
  VKC_TRY(check(result, "create an instance"));
  handle_ = created;
  return {};
}

VKAPI_ATTR VkBool32 VKAPI_CALL Instance::forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                                         VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                         void* instance) {
  Instance& self = *static_cast<Instance*>(instance);
  const std::lock_guard lock(self.messaging_);
  self.on_message_(data->pMessage);
  return VK_FALSE;
}

Status Instance::watch_validation() {
  const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType =
          VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = forward_message,
      .pUserData = this};
  const auto create = vulkan_.find<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT");
  VkDebugUtilsMessengerEXT created = VK_NULL_HANDLE;
  VKC_TRY(check(create(handle_, &messenger, nullptr, &created), "watch validation"));
  messenger_ = created;
  return {};
}

Instance::~Instance() {
  if (handle_ == VK_NULL_HANDLE) return;
  const InstanceFunctions own = {loader_.get, handle_};
  if (messenger_ != VK_NULL_HANDLE)
    own.find<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(handle_, messenger_,
                                                                                     nullptr);
  own.find<PFN_vkDestroyInstance>("vkDestroyInstance")(handle_, nullptr);
}

Result<Adapter> Instance::choose_adapter(std::optional<std::size_t> index) const {
  if (!index) {
    return *std::max_element(adapters_.begin(), adapters_.end(), [](const Adapter& a, const Adapter& b) {
      return preference(a) < preference(b);
    });
  }
  if (*index < adapters_.size()) return adapters_[*index];
  return invalid("expected a device number from 0 to {}, found {}; `vkc devices` lists them",
                 adapters_.size() - 1, *index);
}

Result<VkDevice> Instance::create_device(const Adapter& adapter) const {
  VKC_ASSIGN(const VulkanWishes wishes, wishes_for(vulkan_, adapter.handle, adapter.features));
  const std::vector<const char*>& extensions = wishes.extensions;
  const FeatureChain features(adapter.features);
  const float priority = 0.5F;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = adapter.queue_family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features.head,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                   .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  const std::string action = "open " + adapter.info.name;
  VKC_TRY(check(vulkan_.vkCreateDevice(adapter.handle, &info, nullptr, &device), action));
  return device;
}

}  // namespace vkc

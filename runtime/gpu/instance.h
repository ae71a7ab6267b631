// The Vulkan instance, and what it tells of the devices.
#pragma once

#include "gpu/vulkan_support.h"
#include "plan/device_traits.h"
#include "vkc/device.h"

namespace vkc {

/// A device with Vulkan 1.1 and a compute queue.
struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceInfo info;
  DeviceTraits traits;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  VkPhysicalDeviceMemoryProperties memory = {};
  std::uint32_t queue_family = 0;
  std::uint32_t timestamp_bits = 0;  ///< 0 if it cannot time its work.
  double nanoseconds_per_tick = 0;
  std::int64_t storage_alignment = 0, uniform_alignment = 0;  ///< Of offsets in buffers.
  bool is_portability_subset = false;
};

class Instance {
 public:
  using MessageHandler = std::function<void(std::string_view)>;

  /// Fails when there is no usable device. A handler turns validation on.
  static Result<std::unique_ptr<Instance>> create(MessageHandler on_validation_message);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  const std::vector<Adapter>& adapters() const { return adapters_; }
  /// With one compute queue and no optional feature. The caller destroys it.
  Result<Vulkan> create_device(const Adapter& adapter) const;

 private:
  explicit Instance(MessageHandler handler) : on_message_(std::move(handler)) {}
  Status open();

  MessageHandler on_message_;
  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<Adapter> adapters_;
};

}  // namespace vkc

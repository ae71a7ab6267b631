// An app's own Vulkan device, adopted by vkc through a vkGetInstanceProcAddr that watches every call. Any
// message of the validation layer fails the running test.
#pragma once

#include <map>

#include "gpu/commands.h"

/// A function that vkc has no use for.
#define VKC_FIND(app, name) (app).instance().find<PFN_##name>(#name)

namespace vkc {

class CallersVulkan {
 public:
  struct Options {
    bool is_discrete = false;  ///< As vkc is told, so that it stages what the host reads and writes.
    bool has_features = true;
  };
  explicit CallersVulkan(const Options& options);
  CallersVulkan(const CallersVulkan&) = delete;
  CallersVulkan& operator=(const CallersVulkan&) = delete;
  ~CallersVulkan();

  /// One of each kind, made once.
  static std::array<CallersVulkan*, 2> integrated_and_discrete();

  const Device& device() const { return *device_; }
  const VulkanDevice& handles() const { return handles_; }
  /// The app's functions, which are not watched.
  const Vulkan& vulkan() const { return vulkan_; }
  const InstanceFunctions& instance() const { return instance_->functions(); }

  /// These last as long as this object.
  VulkanBuffer create_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage);
  VulkanImage create_image(VkFormat format, std::uint32_t width, std::uint32_t height);
  VkSemaphore create_semaphore();
  /// Of a buffer from create_buffer.
  std::span<std::byte> bytes_of(const VulkanBuffer& buffer) const;

  /// Submits, after these semaphores and before those, and waits.
  void run(Recorder record, std::span<const VkSemaphore> wait = {},
           std::span<const VkSemaphore> signal = {}) const;

 private:
  template <class Handle>
  Handle keep(Result<Owned<Handle>> created);
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags);

  std::unique_ptr<Instance> instance_;
  Vulkan vulkan_;
  VulkanDevice handles_;
  std::optional<Device> device_;
  std::map<VkBuffer, void*> mapped_;
  std::vector<std::shared_ptr<void>> kept_;
};

/// What vkc does on this thread, on a CallersVulkan's device, while this lives.
struct Watch {
  Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  int heap_allocations = 0;    ///< Outside Vulkan's own functions.
  int vulkan_allocations = 0;  ///< Calls of vkCreate... and vkAllocate...
  int waits = 0;
  int copies = 0;  ///< Recorded between buffers.
  int submissions = 0;
  int full_barriers = 0;     ///< Those that wait for all earlier commands.
  int changes_of_owner = 0;  ///< Of images.

  bool gpu_is_stalled = false;  ///< No fence is seen to be signalled unless it is waited for.
  bool device_is_lost = false;
};

}  // namespace vkc

// What a Device is inside: the Vulkan device, vkc's own or the caller's, its queue and its pipelines.
#pragma once

#include "gpu/instance.h"
#include "gpu/pipelines.h"
#include "gpu/queue.h"

namespace vkc {

class GpuContext {
 public:
  static Result<Device> open(const DeviceOptions& options, Loader loader = Loader::open());
  static Result<Device> adopt(const VulkanDevice& device);
  static const std::shared_ptr<GpuContext>& of(const Device& device) { return device.context_; }

  GpuContext(const GpuContext&) = delete;
  GpuContext& operator=(const GpuContext&) = delete;
  ~GpuContext();

  const InstanceFunctions& instance() const { return functions_; }
  const Vulkan& vulkan() const { return vulkan_; }
  const Adapter& adapter() const { return adapter_; }
  Pipelines& pipelines() { return *pipelines_; }
  Queue& queue() { return *queue_; }
  /// Whether plans get a staging copy of their inputs and outputs; see PlanMemory.
  bool is_staged() const { return adapter_.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }

  /// How many VkDeviceMemory objects vkc has.
  std::atomic<std::uint32_t>& allocation_count() const { return allocations_; }
  void count_upload() { ++uploads_; }
  void count_readback() { ++readbacks_; }
  Transfers transfers() const { return {uploads_, readbacks_}; }

 private:
  GpuContext() = default;
  Status start(VkQueue queue, Queue::Options options);

  std::unique_ptr<Instance> own_instance_;  ///< Null if the instance and the device are the caller's.
  InstanceFunctions functions_;
  Adapter adapter_;
  Vulkan vulkan_;
  std::unique_ptr<Pipelines> pipelines_;
  std::unique_ptr<Queue> queue_;
  std::atomic<std::uint64_t> uploads_ = 0, readbacks_ = 0;
  mutable std::atomic<std::uint32_t> allocations_ = 0;
};

}  // namespace vkc

// What a Device is inside: the Vulkan device, its queue and its pipelines.
#pragma once

#include "gpu/instance.h"
#include "gpu/pipelines.h"
#include "gpu/queue.h"

namespace vkc {

class GpuContext {
 public:
  static Result<Device> open(const DeviceOptions& options);
  static const std::shared_ptr<GpuContext>& of(const Device& device) { return device.context_; }

  GpuContext(std::unique_ptr<Instance> instance, Adapter adapter, const Vulkan& vulkan);
  GpuContext(const GpuContext&) = delete;
  GpuContext& operator=(const GpuContext&) = delete;
  ~GpuContext();

  const Vulkan& vulkan() const { return vulkan_; }
  const Adapter& adapter() const { return adapter_; }
  Pipelines& pipelines() { return *pipelines_; }
  Queue& queue() { return *queue_; }
  /// Whether plans get a staging copy of their inputs and outputs; see PlanMemory.
  bool is_staged() const { return adapter_.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }

  void count_upload() { ++uploads_; }
  void count_readback() { ++readbacks_; }
  Transfers transfers() const { return {uploads_, readbacks_}; }

 private:
  std::unique_ptr<Instance> instance_;
  Adapter adapter_;
  Vulkan vulkan_;
  std::unique_ptr<Pipelines> pipelines_;
  std::unique_ptr<Queue> queue_;
  std::atomic<std::uint64_t> uploads_ = 0, readbacks_ = 0;
};

}  // namespace vkc

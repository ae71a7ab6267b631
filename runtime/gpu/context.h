// What a Device is inside: the Vulkan device, its queue and its pipelines.
#pragma once

#include <mutex>

#include "gpu/instance.h"
#include "gpu/pipelines.h"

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

  /// May be called from any thread.
  Status submit(VkCommandBuffer commands, VkFence fence);

 private:
  std::unique_ptr<Instance> instance_;
  Adapter adapter_;
  Vulkan vulkan_;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::mutex queue_mutex_;
  std::unique_ptr<Pipelines> pipelines_;
};

}  // namespace vkc

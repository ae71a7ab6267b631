// Compute pipelines, made once per kernel and set of constants and shared by a device's sessions.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "gpu/device_cache.h"
#include "gpu/foreign_kernels.h"
#include "plan/plan.h"

namespace vkc {

struct Pipeline {
  VkPipeline handle;
  VkPipelineLayout layout;
  VkDescriptorSetLayout set_layout;
  std::shared_ptr<const Owned<VkPipeline>> owner;
};

VkDescriptorType descriptor_type(Storage storage, bool writes);

class Pipelines {
 public:
  explicit Pipelines(const Vulkan& vulkan) : vulkan_(vulkan), cache_(vulkan) {}

  DeviceCache& cache() { return cache_; }

  /// May be called from any thread. The layouts last as long as this object.
  Result<Pipeline> get(const Dispatch& dispatch);
  /// The same for each, with the missing ones built on several threads.
  std::vector<Result<Pipeline>> get(std::span<const Dispatch> dispatches);
  /// Destroys the pipelines that no Pipeline refers to.
  void drop_unused();

  /// A plan's dispatches go through this first.
  ForeignKernels& foreign_kernels() { return foreign_kernels_; }

 private:
  struct Family {
    KernelLayout layout;
    std::map<std::vector<std::uint32_t>, std::shared_ptr<const Owned<VkPipeline>>> pipelines;
  };

  Result<Family> create_family(const Kernel& kernel, std::span<const Storage> storages) const;
  Result<Family*> family_of(const Dispatch& dispatch);
  Result<Owned<VkPipeline>> create_pipeline(const Dispatch& dispatch, VkPipelineLayout layout);

  const Vulkan& vulkan_;
  DeviceCache cache_;
  std::mutex mutex_;
  std::map<std::pair<const Kernel*, std::vector<Storage>>, Family> families_;
  ForeignKernels foreign_kernels_;
};

}  // namespace vkc

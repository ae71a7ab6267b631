// What is worth keeping about a device between runs of an app: the driver's built pipelines, and which way of
// running each layer was the fastest. All of it may be used from any thread.
#pragma once

#include <map>
#include <shared_mutex>
#include <vector>

#include "gpu/vulkan_support.h"

namespace vkc {

/// A number for each Dispatch::layer, whose meaning is the planner's.
using LayerChoices = std::map<std::uint64_t, std::uint32_t>;

class DeviceCache {
 public:
  explicit DeviceCache(const Vulkan& vulkan) : vulkan_(vulkan) {}

  /// The driver's cache, which stays as it is while this lives.
  struct Use {
    std::shared_lock<std::shared_mutex> lock;
    VkPipelineCache handle;
  };
  Result<Use> use();
  Result<std::vector<std::byte>> pipeline_data();
  /// `data` must be whole, and from this driver: not every driver checks.
  Status add_pipeline_data(std::span<const std::byte> data);

  void forget_pipeline_data();

  LayerChoices choices();
  void add_choices(const LayerChoices& choices);

 private:
  const Vulkan& vulkan_;
  std::shared_mutex pipelines_mutex_, choices_mutex_;
  Owned<VkPipelineCache> pipelines_;
  LayerChoices choices_;
};

}  // namespace vkc

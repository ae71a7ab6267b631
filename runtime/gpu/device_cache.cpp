#include "gpu/device_cache.h"

#include <mutex>

namespace vkc {

Result<DeviceCache::Use> DeviceCache::use() {
  std::shared_lock lock(pipelines_mutex_);
  if (*pipelines_ == VK_NULL_HANDLE) {
    lock.unlock();
    VKC_TRY(add_pipeline_data({}));
    lock.lock();
  }
  return Use{std::move(lock), *pipelines_};
}

Result<std::vector<std::byte>> DeviceCache::pipeline_data() {
  const std::lock_guard lock(pipelines_mutex_);
  std::vector<std::byte> data;
  if (*pipelines_ == VK_NULL_HANDLE) return data;
  std::size_t size = 0;
  VKC_TRY(
      check(vulkan_.vkGetPipelineCacheData(vulkan_.device, *pipelines_, &size, nullptr), "size its cache"));
  data.resize(size);
  VKC_TRY(check(vulkan_.vkGetPipelineCacheData(vulkan_.device, *pipelines_, &size, data.data()),
                "read its cache"));
  data.resize(size);
  return data;
}

Status DeviceCache::add_pipeline_data(std::span<const std::byte> data) {
  // Some drivers refuse an address that comes with no bytes.
  VKC_ASSIGN(Owned<VkPipelineCache> added,
             vulkan_.create(vulkan_.vkCreatePipelineCache, vulkan_.vkDestroyPipelineCache,
                            {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                             .initialDataSize = data.size(),
                             .pInitialData = data.empty() ? nullptr : data.data()},
                            "create a pipeline cache"));
  const std::lock_guard lock(pipelines_mutex_);
  if (*pipelines_ != VK_NULL_HANDLE)
    return check(vulkan_.vkMergePipelineCaches(vulkan_.device, *pipelines_, 1, added.address()),
                 "merge pipeline caches");
  pipelines_ = std::move(added);
  return {};
}

void DeviceCache::forget_pipeline_data() {
  const std::lock_guard lock(pipelines_mutex_);
  pipelines_ = {};
}

LayerChoices DeviceCache::choices() {
  const std::shared_lock lock(choices_mutex_);
  return choices_;
}

void DeviceCache::add_choices(const LayerChoices& choices) {
  const std::lock_guard lock(choices_mutex_);
  for (const auto& [layer, choice] : choices) choices_[layer] = choice;
}

}  // namespace vkc

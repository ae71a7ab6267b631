// The dispatch that keeps a count from the data from becoming billions of instances.
#pragma once

#include "gpu/commands.h"

namespace vkc {

class DrawLimit {
 public:
  /// `arguments` are those of an indirect draw. A negative count becomes 0.
  static Result<DrawLimit> create(GpuContext& context, const BufferRange& arguments, std::int32_t most);

  /// Records no barrier.
  void record(const Vulkan& vulkan, VkCommandBuffer commands) const;

 private:
  std::int32_t most_ = 0;
  Pipeline pipeline_ = {};
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
};

}  // namespace vkc

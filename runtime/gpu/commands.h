// A command buffer that vkc records, submits and waits for itself.
#pragma once

#include "gpu/context.h"

namespace vkc {

class Commands {
 public:
  Commands() = default;
  /// `record` fills the buffer, which can then be run any number of times.
  static Result<Commands> create(GpuContext& context, const std::function<void(VkCommandBuffer)>& record);

  Status run_and_wait() const;

 private:
  GpuContext* context_ = nullptr;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
};

/// One side of a memory barrier.
struct Usage {
  VkPipelineStageFlags stages;
  VkAccessFlags accesses;
};
inline constexpr Usage by_kernels = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT |
                                                                               VK_ACCESS_UNIFORM_READ_BIT |
                                                                               VK_ACCESS_SHADER_WRITE_BIT};
inline constexpr Usage by_copies = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Usage by_host = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

void record_barrier(const Vulkan& vulkan, VkCommandBuffer commands, Usage before, Usage after);

}  // namespace vkc

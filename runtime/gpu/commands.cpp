#include "gpu/commands.h"

namespace vkc {

Result<Commands> Commands::create(GpuContext& context, const std::function<void(VkCommandBuffer)>& record) {
  const Vulkan& vulkan = context.vulkan();
  Commands commands;
  commands.context_ = &context;
  VKC_ASSIGN(commands.pool_, vulkan.create(vulkan.vkCreateCommandPool, vulkan.vkDestroyCommandPool,
                                           {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .queueFamilyIndex = context.adapter().queue_family},
                                           "create a command pool"));
  VKC_ASSIGN(commands.fence_,
             vulkan.create(vulkan.vkCreateFence, vulkan.vkDestroyFence,
                           {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence"));
  const VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  .commandPool = *commands.pool_,
                                                  .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  .commandBufferCount = 1};
  VKC_TRY(check(vulkan.vkAllocateCommandBuffers(vulkan.device, &allocation, &commands.buffer_),
                "allocate a command buffer"));
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  VKC_TRY(check(vulkan.vkBeginCommandBuffer(commands.buffer_, &begin), "record commands"));
  record(commands.buffer_);
  VKC_TRY(check(vulkan.vkEndCommandBuffer(commands.buffer_), "record commands"));
  return commands;
}

Status Commands::run_and_wait() const {
  const Vulkan& vulkan = context_->vulkan();
  VKC_TRY(check(vulkan.vkResetFences(vulkan.device, 1, fence_.address()), "reset a fence"));
  VKC_TRY(context_->submit(buffer_, *fence_));
  return check(vulkan.vkWaitForFences(vulkan.device, 1, fence_.address(), VK_TRUE, UINT64_MAX),
               "finish its work");
}

void record_barrier(const Vulkan& vulkan, VkCommandBuffer commands, Usage before, Usage after) {
  constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = before.accesses & writes,
                                   .dstAccessMask = after.accesses};
  vulkan.vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace vkc

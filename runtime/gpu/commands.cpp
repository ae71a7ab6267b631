#include "gpu/commands.h"

namespace vkc {

Result<Commands> Commands::create(GpuContext& context, Recorder record) {
  const Vulkan& vulkan = context.vulkan();
  Commands commands;
  VKC_ASSIGN(commands.pool_, create_command_pool(vulkan, context.adapter().queue_family, 0));
  VKC_ASSIGN(commands.buffer_, allocate_commands(vulkan, *commands.pool_));
  VKC_TRY(record_commands(vulkan, commands.buffer_, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, record));
  return commands;
}

void record_barrier(const Vulkan& vulkan, VkCommandBuffer commands, Usage before, Usage after,
                    std::span<const VkImageMemoryBarrier> transitions) {
  const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = before.writes(),
                                   .dstAccessMask = after.accesses};
  vulkan.vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &barrier, 0, nullptr,
                              static_cast<uint32_t>(transitions.size()), transitions.data());
}

VkImageMemoryBarrier barrier_of(VkImage image, const Transition& change) {
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = change.before.writes(),
          .dstAccessMask = change.after.accesses,
          .oldLayout = change.from,
          .newLayout = change.to,
          .srcQueueFamilyIndex = change.from_family,
          .dstQueueFamilyIndex = change.to_family,
          .image = image,
          .subresourceRange = change.range};
}

void record_transition(const Vulkan& vulkan, VkCommandBuffer commands, VkImage image,
                       const Transition& change) {
  const VkImageMemoryBarrier barrier = barrier_of(image, change);
  vulkan.vkCmdPipelineBarrier(commands, change.before.stages, change.after.stages, 0, 0, nullptr, 0, nullptr,
                              1, &barrier);
}

Status check_copy_usage(const BufferRange& range, VkBufferUsageFlagBits usage, std::string_view what) {
  if ((range.usage & usage) != 0) return {};
  return invalid(
      "{} needs a copy, which the buffer does not allow; create it with VK_BUFFER_USAGE_TRANSFER_{}_BIT",
      what, usage == VK_BUFFER_USAGE_TRANSFER_SRC_BIT ? "SRC" : "DST");
}

void record_copy(const Vulkan& vulkan, VkCommandBuffer commands, const BufferRange& from,
                 const BufferRange& to) {
  const VkBufferCopy region = {static_cast<VkDeviceSize>(from.offset), static_cast<VkDeviceSize>(to.offset),
                               static_cast<VkDeviceSize>(std::min(from.bytes, to.bytes))};
  if (region.size > 0) vulkan.vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
}

void record_write(const Vulkan& vulkan, VkCommandBuffer commands, std::span<const std::uint32_t> words,
                  const BufferRange& to) {
  const std::span<const std::byte> bytes = std::as_bytes(words);
  for (std::size_t first = 0; first < bytes.size(); first += most_inline_bytes) {
    const std::size_t count = std::min<std::size_t>(most_inline_bytes, bytes.size() - first);
    vulkan.vkCmdUpdateBuffer(commands, to.buffer, to.offset + first, count, &bytes[first]);
  }
}

}  // namespace vkc

// Barriers and copies, and command buffers that are recorded once to be submitted many times.
#pragma once

#include "gpu/context.h"

namespace vkc {

class Commands {
 public:
  Commands() = default;
  /// The buffer may be submitted again while it is in flight.
  static Result<Commands> create(GpuContext& context, Recorder record);

  VkCommandBuffer handle() const { return buffer_; }

 private:
  Owned<VkCommandPool> pool_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
};

/// One side of a memory barrier.
struct Usage {
  VkPipelineStageFlags stages;
  VkAccessFlags accesses;

  constexpr VkAccessFlags writes() const {
    return accesses &
           (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
  }
  friend constexpr Usage operator|(Usage a, Usage b) {
    return {a.stages | b.stages, a.accesses | b.accesses};
  }
};
inline constexpr Usage by_kernels = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT |
                                                                               VK_ACCESS_UNIFORM_READ_BIT |
                                                                               VK_ACCESS_SHADER_WRITE_BIT};
inline constexpr Usage by_copies = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Usage by_vkc = by_kernels | by_copies;
/// The caller's work on the same queue too.
inline constexpr Usage by_anything = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
inline constexpr Usage by_host = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

void record_barrier(const Vulkan& vulkan, VkCommandBuffer commands, Usage before, Usage after,
                    std::span<const VkImageMemoryBarrier> transitions = {});

inline constexpr VkImageSubresourceRange whole_image = {
    .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = VK_REMAINING_ARRAY_LAYERS};

struct Transition {
  Usage before, after;
  VkImageLayout from, to;
  VkImageSubresourceRange range = whole_image;
  std::uint32_t from_family = VK_QUEUE_FAMILY_IGNORED, to_family = VK_QUEUE_FAMILY_IGNORED;
};
VkImageMemoryBarrier barrier_of(VkImage image, const Transition& change);
void record_transition(const Vulkan& vulkan, VkCommandBuffer commands, VkImage image,
                       const Transition& change);

inline constexpr std::int64_t word_bytes = 4;

/// Bytes of a buffer, vkc's or the caller's.
struct BufferRange {
  VkBuffer buffer = VK_NULL_HANDLE;
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
  VkBufferUsageFlags usage = 0;

  BufferRange part(std::int64_t first, std::int64_t count) const {
    return {buffer, offset + first, count, usage};
  }
  bool overlaps(const BufferRange& other) const {
    return buffer == other.buffer && std::max(offset, other.offset) < std::min(end(), other.end());
  }
  std::int64_t end() const { return offset + bytes; }
  VkDescriptorBufferInfo info() const {
    return {buffer, static_cast<VkDeviceSize>(offset), static_cast<VkDeviceSize>(bytes)};
  }
};

/// That `range` allows a copy from it or to it, as `usage` says. `what` names it.
Status check_copy_usage(const BufferRange& range, VkBufferUsageFlagBits usage, std::string_view what);

/// What one vkCmdUpdateBuffer can carry.
inline constexpr std::int64_t most_inline_bytes = 65536;

/// Copies as many bytes as the shorter range has. These two record no barrier.
void record_copy(const Vulkan& vulkan, VkCommandBuffer commands, const BufferRange& from,
                 const BufferRange& to);
/// Uploads words through the command buffer itself, which suits few.
void record_write(const Vulkan& vulkan, VkCommandBuffer commands, std::span<const std::uint32_t> words,
                  const BufferRange& to);

}  // namespace vkc

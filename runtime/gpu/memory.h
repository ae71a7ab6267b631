// Buffers and images with their memory.
#pragma once

#include "core/shapes.h"
#include "gpu/commands.h"
#include "plan/memory_planner.h"

namespace vkc {

constexpr VkFormat texel_format(bool halves) {
  return halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT;
}

/// A buffer that any kernel can bind in any way, copies can read and write, and draws can read.
class Buffer {
 public:
  enum class Access { device_only, mapped };

  Buffer() = default;
  /// Its memory is of one of `memory_types`, a bit for each, if any of those can hold a buffer.
  static Result<Buffer> create(const GpuContext& context, std::int64_t bytes, Access access,
                               std::uint32_t memory_types = ~0U);

  VkBuffer handle() const { return *buffer_; }
  BufferRange range() const;
  /// Null unless it is of one of the types that were asked for.
  VkDeviceMemory memory_to_share() const { return can_share_ ? *memory_ : VK_NULL_HANDLE; }
  /// Empty unless mapped.
  std::span<std::uint32_t> words() const { return words_; }
  /// Cached memory need not be coherent: flush after the host writes, and invalidate before it reads.
  Status flush() const;
  Status invalidate() const;

 private:
  const Vulkan* vulkan_ = nullptr;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  std::int64_t bytes_ = 0;
  bool can_share_ = false;
  std::span<std::uint32_t> words_;
};

/// Image arrays that share one allocation, since a device may allow only 4,096.
struct ImageSet {
  /// They have no memory or views until they are bound.
  static Result<ImageSet> create(const GpuContext& context, std::span<const ImageExtent> extents);
  /// To `shared`, or without it to memory of their own; one after another if there are no `offsets`.
  Status bind(const GpuContext& context, Ints offsets = {}, VkDeviceMemory shared = VK_NULL_HANDLE);

  std::vector<ImageExtent> extents;
  /// Padded so that buffers may lie next to them.
  std::vector<Footprint> footprints;
  std::uint32_t memory_types = ~0U;  ///< A bit for each that can hold them all.
  Owned<VkDeviceMemory> memory;
  std::vector<Owned<VkImage>> images;
  std::vector<Owned<VkImageView>> views;
};

}  // namespace vkc

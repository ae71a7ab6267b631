// Buffers and images with their memory.
#pragma once

#include "gpu/commands.h"
#include "plan/plan.h"

namespace vkc {

constexpr VkFormat texel_format(bool halves) {
  return halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT;
}

/// A buffer that any kernel can bind in any way, copies can read and write, and draws can read.
class Buffer {
 public:
  enum class Access { device_only, mapped };

  Buffer() = default;
  static Result<Buffer> create(const GpuContext& context, std::int64_t bytes, Access access);

  VkBuffer handle() const { return *buffer_; }
  BufferRange range() const;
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
  std::span<std::uint32_t> words_;
};

/// Image arrays that share one allocation, since a device may allow only 4,096.
struct ImageSet {
  static Result<ImageSet> create(const GpuContext& context, std::span<const ImageExtent> extents);

  Owned<VkDeviceMemory> memory;
  std::vector<Owned<VkImage>> images;
  std::vector<Owned<VkImageView>> views;
};

}  // namespace vkc

// Buffers and images with their memory.
#pragma once

#include "core/shapes.h"
#include "gpu/commands.h"
#include "plan/memory_planner.h"

namespace vkc {

constexpr VkFormat texel_format(bool halves) {
  return halves ? VK_FORMAT_R16G16B16A16_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT;
}

/// Device memory, counted against the device's limit on allocations.
class Allocation {
 public:
  Allocation() = default;
  /// Takes the first memory type that has the first of `choices` that any type has. `next` extends the
  /// VkMemoryAllocateInfo.
  static Result<Allocation> create(const GpuContext& context, const VkMemoryRequirements& needs,
                                   std::initializer_list<VkMemoryPropertyFlags> choices,
                                   const void* next = nullptr);

  VkDeviceMemory operator*() const { return *memory_; }
  bool is_coherent() const { return is_coherent_; }

 private:
  struct Uncount {
    void operator()(std::atomic<std::uint32_t>* count) const { --*count; }
  };

  std::unique_ptr<std::atomic<std::uint32_t>, Uncount> counted_;
  Owned<VkDeviceMemory> memory_;
  bool is_coherent_ = false;
};

/// A buffer that any kernel can bind in any way, copies can read and write, and draws can read.
class Buffer {
 public:
  enum class Access { device_only, mapped };

  Buffer() = default;
  /// Its memory is of one of `memory_types`, a bit for each, if any of those is the device's own and can
  /// hold a buffer.
  static Result<Buffer> create(const GpuContext& context, std::int64_t bytes, Access access,
                               std::uint32_t memory_types = ~0U);
  /// One that lasts until the work submitted on it is done. Its owners must go before the device does.
  static Result<std::shared_ptr<Buffer>> create_shared(GpuContext& context, std::int64_t bytes,
                                                       Access access);

  VkBuffer handle() const { return *buffer_; }
  BufferRange range() const;
  /// Null unless it is of one of the types that were asked for.
  VkDeviceMemory memory_to_share() const { return can_share_ ? *memory_ : VK_NULL_HANDLE; }
  /// Empty unless mapped.
  std::span<std::uint32_t> words() const { return words_; }
  /// Cached memory need not be coherent: flush after the host writes, and invalidate before it reads.
  Status flush() const { return flush(range()); }
  /// `part` starts at a multiple of resource_alignment, and has the bytes up to the next to itself.
  Status flush(const BufferRange& part) const;
  Status invalidate() const;

 private:
  const Vulkan* vulkan_ = nullptr;
  Allocation memory_;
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
  Allocation memory;
  std::int64_t own_bytes = 0;  ///< Of `memory`.
  std::vector<Owned<VkImage>> images;
  std::vector<Owned<VkImageView>> views;
};

}  // namespace vkc

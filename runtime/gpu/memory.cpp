#include "gpu/memory.h"

#include "core/shapes.h"

namespace vkc {
namespace {

constexpr VkBufferUsageFlags every_usage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
    VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
    VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;

/// Vulkan orders types so that the first to fit has the fewest other properties, or is the fastest.
std::optional<uint32_t> find_memory_type(const VkPhysicalDeviceMemoryProperties& memory,
                                         const VkMemoryRequirements& needs,
                                         std::initializer_list<VkMemoryPropertyFlags> choices) {
  // Each needs a feature that vkc does not enable.
  constexpr VkMemoryPropertyFlags barred =
      VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  for (const VkMemoryPropertyFlags wanted : choices) {
    for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
      const VkMemoryType& type = memory.memoryTypes[index];
      if ((needs.memoryTypeBits >> index & 1) != 0 && (type.propertyFlags & (wanted | barred)) == wanted &&
          needs.size <= memory.memoryHeaps[type.heapIndex].size)
        return index;
    }
  }
  return std::nullopt;
}

/// Past this limit a driver need not fail: some cut the size to 32 bits.
Status check_allocation_size(const Adapter& adapter, VkDeviceSize bytes) {
  if (bytes <= adapter.max_allocation_bytes) return {};
  return unsupported(
      "it needs {} bytes in one allocation, and this device allows {}; use a smaller input or model", bytes,
      adapter.max_allocation_bytes);
}

Result<Allocation> allocate_for_device(const GpuContext& context, const VkMemoryRequirements& needs) {
  return Allocation::create(context, needs, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0});
}

Result<Allocation> allocate_for_host(const GpuContext& context, const VkMemoryRequirements& needs) {
  // The host reads uncached memory many times more slowly.
  constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  return Allocation::create(context, needs, {cached | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, cached, visible});
}

Result<Owned<VkImage>> create_image(const Vulkan& vulkan, const ImageExtent& extent) {
  return vulkan.create(
      vulkan.vkCreateImage, vulkan.vkDestroyImage,
      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
       .imageType = VK_IMAGE_TYPE_2D,
       .format = texel_format(extent.halves),
       .extent = {static_cast<uint32_t>(extent.width), static_cast<uint32_t>(extent.height), 1},
       .mipLevels = 1,
       .arrayLayers = static_cast<uint32_t>(extent.layers),
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .tiling = VK_IMAGE_TILING_OPTIMAL,
       .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT},
      "create an image");
}

}  // namespace

Result<Allocation> Allocation::create(const GpuContext& context, const VkMemoryRequirements& needs,
                                      std::initializer_list<VkMemoryPropertyFlags> choices,
                                      const void* next) {
  const Adapter& adapter = context.adapter();
  VKC_TRY(check_allocation_size(adapter, needs.size));
  const std::string action = fmt::format("allocate {} bytes", needs.size);
  const std::optional<uint32_t> type = find_memory_type(adapter.memory, needs, choices);
  if (!type) return check(VK_ERROR_OUT_OF_DEVICE_MEMORY, action);
  Allocation self;
  const uint32_t count = ++context.allocation_count();
  self.counted_.reset(&context.allocation_count());
  // A driver need not refuse what is past this limit, and may do anything.
  if (const uint32_t most = adapter.properties.limits.maxMemoryAllocationCount; count > most) {
    return failure(
        StatusCode::out_of_memory,
        "this device allows {} memory allocations, and vkc has them all; keep fewer tensors and sessions",
        most);
  }
  self.is_coherent_ =
      (adapter.memory.memoryTypes[*type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0;
  const Vulkan& vulkan = context.vulkan();
  VKC_ASSIGN(self.memory_, vulkan.create(vulkan.vkAllocateMemory, vulkan.vkFreeMemory,
                                         {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .pNext = next,
                                          .allocationSize = needs.size,
                                          .memoryTypeIndex = *type},
                                         action));
  return self;
}

Result<Buffer> Buffer::create(const GpuContext& context, int64_t bytes, Access access,
                              uint32_t memory_types) {
  const Vulkan& vulkan = context.vulkan();
  // A multiple of any nonCoherentAtomSize.
  const auto size = static_cast<VkDeviceSize>(round_up(std::max<int64_t>(bytes, 1), resource_alignment));
  VKC_TRY(check_allocation_size(context.adapter(), size));
  Buffer buffer;
  buffer.vulkan_ = &vulkan;
  buffer.bytes_ = bytes;
  VKC_ASSIGN(
      buffer.buffer_,
      vulkan.create(vulkan.vkCreateBuffer, vulkan.vkDestroyBuffer,
                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = every_usage},
                    "create a buffer"));
  VkMemoryRequirements needs;
  vulkan.vkGetBufferMemoryRequirements(vulkan.device, *buffer.buffer_, &needs);
  // A discrete GPU may have only the host's memory in common between buffers and images.
  const VkMemoryRequirements in_common = {needs.size, needs.alignment, needs.memoryTypeBits & memory_types};
  buffer.can_share_ =
      find_memory_type(context.adapter().memory, in_common, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT})
          .has_value();
  if (buffer.can_share_) needs = in_common;
  VKC_ASSIGN(buffer.memory_, access == Access::mapped ? allocate_for_host(context, needs)
                                                      : allocate_for_device(context, needs));
  VKC_TRY(
      check(vulkan.vkBindBufferMemory(vulkan.device, *buffer.buffer_, *buffer.memory_, 0), "bind a buffer"));
  if (access == Access::mapped) {
    void* data = nullptr;
    VKC_TRY(
        check(vulkan.vkMapMemory(vulkan.device, *buffer.memory_, 0, VK_WHOLE_SIZE, 0, &data), "map memory"));
    buffer.words_ = {static_cast<uint32_t*>(data), static_cast<size_t>(size / sizeof(uint32_t))};
  }
  return buffer;
}

Result<std::shared_ptr<Buffer>> Buffer::create_shared(GpuContext& context, int64_t bytes, Access access) {
  VKC_ASSIGN(Buffer buffer, create(context, bytes, access));
  return context.queue().retiring(std::make_shared<Buffer>(std::move(buffer)));
}

BufferRange Buffer::range() const { return {*buffer_, 0, bytes_, every_usage}; }

Status Buffer::flush(const BufferRange& part) const {
  if (memory_.is_coherent() || part.bytes == 0) return {};
  const VkMappedMemoryRange range = {
      .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
      .memory = *memory_,
      .offset = part.info().offset,
      .size = static_cast<VkDeviceSize>(round_up(part.bytes, resource_alignment))};
  return check(vulkan_->vkFlushMappedMemoryRanges(vulkan_->device, 1, &range), "flush memory");
}

Status Buffer::invalidate() const {
  if (memory_.is_coherent()) return {};
  const VkMappedMemoryRange range = {
      .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = *memory_, .size = VK_WHOLE_SIZE};
  return check(vulkan_->vkInvalidateMappedMemoryRanges(vulkan_->device, 1, &range), "read memory back");
}

Result<ImageSet> ImageSet::create(const GpuContext& context, std::span<const ImageExtent> extents) {
  const Vulkan& vulkan = context.vulkan();
  const VkDeviceSize page = context.adapter().properties.limits.bufferImageGranularity;
  ImageSet set = {.extents = {extents.begin(), extents.end()}};
  for (const ImageExtent& extent : extents) {
    VKC_ASSIGN(set.images.emplace_back(), create_image(vulkan, extent));
    VkMemoryRequirements needs;
    vulkan.vkGetImageMemoryRequirements(vulkan.device, *set.images.back(), &needs);
    const int64_t unit = std::max(static_cast<int64_t>(page), resource_alignment);
    set.footprints.push_back({round_up(static_cast<int64_t>(needs.size), unit),
                              std::max(static_cast<int64_t>(needs.alignment), unit)});
    set.memory_types &= needs.memoryTypeBits;
  }
  return set;
}

Status ImageSet::bind(const GpuContext& context, Ints offsets, VkDeviceMemory shared) {
  const Vulkan& vulkan = context.vulkan();
  int64_t end = 0;
  for (size_t i = 0; i < images.size(); ++i) {
    if (i == offsets.size()) offsets.push_back(round_up(end, footprints[i].alignment));
    end = std::max(end, offsets[i] + footprints[i].bytes);
  }
  if (shared == VK_NULL_HANDLE && end > 0) {
    VKC_ASSIGN(memory, allocate_for_device(context, {.size = static_cast<VkDeviceSize>(end),
                                                     .memoryTypeBits = memory_types}));
    shared = *memory;
    own_bytes = end;
  }
  for (size_t i = 0; i < images.size(); ++i) {
    VKC_TRY(check(vulkan.vkBindImageMemory(vulkan.device, *images[i], shared, offsets[i]), "bind an image"));
    VKC_ASSIGN(views.emplace_back(), vulkan.create(vulkan.vkCreateImageView, vulkan.vkDestroyImageView,
                                                   {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                    .image = *images[i],
                                                    .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                                    .format = texel_format(extents[i].halves),
                                                    .subresourceRange = whole_image},
                                                   "create an image view"));
  }
  return {};
}

}  // namespace vkc

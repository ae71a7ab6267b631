// The caller's buffers as device tensors, and the other way round.
#include "core/shapes.h"
#include "gpu/tensor_storage.h"
#include "vkc/vulkan.h"

namespace vkc {
namespace {

using Holds = TensorStorage::Holds;

Result<BufferRange> range_of(const VulkanBuffer& buffer) {
  constexpr VkDeviceSize most = INT64_MAX / 2;
  if (buffer.buffer == VK_NULL_HANDLE) return invalid("expected a buffer to wrap, found a null handle");
  if (buffer.offset > most || buffer.bytes > most)
    return invalid("expected the buffer's offset and size in bytes, found VK_WHOLE_SIZE or the like");
  if (buffer.usage == 0)
    return invalid("expected the buffer's usage flags, found none; set VulkanBuffer::usage");
  return BufferRange{buffer.buffer, static_cast<int64_t>(buffer.offset), static_cast<int64_t>(buffer.bytes),
                     buffer.usage};
}

Result<DeviceTensor> wrap(const Device& device, const VulkanBuffer& buffer, Holds holds, DType dtype,
                          Shape shape) {
  VKC_ASSIGN(const BufferRange range, range_of(buffer));
  VKC_TRY(check_dims(to_dims(shape)));
  const int64_t bytes = storage_bytes(holds, dtype, shape);
  if (range.bytes < bytes) {
    return invalid("{} {} takes {} bytes on the GPU, in 32-bit words, but the buffer has {}", name_of(dtype),
                   to_string(shape), bytes, range.bytes);
  }
  return DeviceTensorAccess::create(device, dtype, std::move(shape),
                                    std::make_unique<TensorStorage>(holds, range.part(0, bytes)));
}

/// An image input that is filled from the caller's buffer before each use.
class BufferPixels final : public TensorStorage {
 public:
  BufferPixels(const Vulkan& vulkan, Buffer mirror, const BufferRange& source, const ImageCopy& copy)
      : TensorStorage(Holds::image_input, std::move(mirror)),
        vulkan_(vulkan),
        source_(source.buffer),
        header_(copy.header) {
    for (const PlaneCopy& plane : copy.planes) {
      for (int64_t row = 0; row < plane.rows; ++row) {
        regions_.push_back(
            {static_cast<VkDeviceSize>(source.offset + plane.source_offset + row * plane.source_stride),
             static_cast<VkDeviceSize>(plane.port_offset + row * plane.row_bytes),
             static_cast<VkDeviceSize>(plane.row_bytes)});
      }
    }
  }

  void record_before_read(VkCommandBuffer commands) const override {
    record_barrier(vulkan_, commands, by_anything, by_copies);
    record_header(vulkan_, commands, header_, range());
    vulkan_.vkCmdCopyBuffer(commands, source_, range().buffer, regions_.size(), regions_.data());
    record_barrier(vulkan_, commands, by_copies, by_vkc);
  }
  Status check_writable() const override { return only_an_input(); }

 private:
  const Vulkan& vulkan_;
  VkBuffer source_;
  ImageHeader header_;
  std::vector<VkBufferCopy> regions_;
};

}  // namespace

Result<VulkanBuffer> vulkan_buffer(const DeviceTensor& tensor) {
  return without_exceptions([&]() -> Result<VulkanBuffer> {
    if (!tensor) return invalid("expected a device tensor, found an empty handle");
    const TensorStorage& storage = *DeviceTensorAccess::storage(tensor);
    if (storage.holds() == Holds::image_input)
      return unsupported("an image input stays in the format that it came in, and has no dense rows to give");
    const VkDescriptorBufferInfo range = storage.elements().info();
    return VulkanBuffer{range.buffer, range.offset, range.range, storage.range().usage};
  });
}

Result<DeviceTensor> wrap_buffer(const Device& device, const VulkanBuffer& buffer, DType dtype, Shape shape) {
  return without_exceptions([&] { return wrap(device, buffer, Holds::words, dtype, std::move(shape)); });
}

Result<DeviceTensor> wrap_image_output(const Device& device, const VulkanBuffer& buffer, PixelFormat format,
                                       int64_t width, int64_t height) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const auto type, image_type(format, width, height));
    return wrap(device, buffer, type.first == f32 ? Holds::words : Holds::pixels, type.first, type.second);
  });
}

Result<DeviceTensor> wrap_image_input(const Device& device, const VulkanBuffer& buffer,
                                      const ImageLayout& layout) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    VKC_ASSIGN(const BufferRange source, range_of(buffer));
    VKC_TRY(check_copy_usage(source, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "an image input"));
    VKC_ASSIGN(const ImageCopy copy, plan_image_copy(layout, source.bytes));
    const GpuContext& context = *GpuContext::of(device);
    VKC_ASSIGN(Buffer mirror, Buffer::create(context, image_input_bytes(layout.width, layout.height),
                                             Buffer::Access::device_only));
    return DeviceTensorAccess::create(
        device, u8, {layout.height, layout.width, 4},
        std::make_unique<BufferPixels>(context.vulkan(), std::move(mirror), source, copy));
  });
}

}  // namespace vkc

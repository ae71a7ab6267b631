// The caller's images as device tensors. Each is mirrored in a buffer, which is what plans bind.
#include "gpu/wrapped_images.h"

#include "core/shapes.h"
#include "gpu/image_capture.h"
#include "gpu/tensor_storage.h"

namespace vkc {
namespace {

using Holds = TensorStorage::Holds;

class ImageStorage : public TensorStorage {
 public:
  ImageStorage(const GpuContext& context, Holds holds, Buffer mirror, const VulkanImage& image)
      : TensorStorage(holds, std::move(mirror)),
        vulkan_(context.vulkan()),
        image_(image),
        family_(image.owner == VK_QUEUE_FAMILY_IGNORED ? image.owner : context.adapter().queue_family) {}

 protected:
  /// Takes the image from the caller, lets `use` record in `layout`, and hands it back.
  void record_use(VkCommandBuffer commands, VkImageLayout from, VkImageLayout layout, Usage usage,
                  Recorder use) const {
    const VkImageSubresourceRange range = subresource_of(image_);
    record_barrier(vulkan_, commands, by_anything, usage);
    // A transition writes the image, so one that is only read as it lies gets none.
    const bool changes = from != layout || image_.owner != family_;
    if (changes)
      record_transition(vulkan_, commands, image_.image,
                        {by_anything, usage, from, layout, range, image_.owner, family_});
    use(commands);
    if (changes)
      record_transition(vulkan_, commands, image_.image,
                        {usage, by_anything, layout, image_.layout, range, family_, image_.owner});
    record_barrier(vulkan_, commands, usage, by_anything);
  }

  const Vulkan& vulkan() const { return vulkan_; }
  const VulkanImage& image() const { return image_; }

 private:
  const Vulkan& vulkan_;
  VulkanImage image_;
  uint32_t family_;
};

class InputImage final : public ImageStorage {
 public:
  using ImageStorage::ImageStorage;

  Status prepare(const GpuContext& context, const ImageSampling& sampling,
                 std::shared_ptr<const void> owner) {
    owner_ = std::move(owner);
    VKC_ASSIGN(capture_, ImageCapture::create(context, image(), sampling, elements()));
    return {};
  }
  void record_before_read(VkCommandBuffer commands) const override {
    record_use(commands, image().layout, sampled_layout(image()), by_kernels,
               [&](VkCommandBuffer inside) { capture_.record(inside); });
  }
  Status check_writable() const override { return only_an_input(); }

 private:
  std::shared_ptr<const void> owner_;
  ImageCapture capture_;
};

class OutputImage final : public ImageStorage {
 public:
  using ImageStorage::ImageStorage;

  void record_after_write(VkCommandBuffer commands) const override {
    const VkBufferImageCopy region = {
        .bufferOffset = elements().info().offset,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, image().mip_level, image().array_layer, 1},
        .imageExtent = {image().width, image().height, 1}};
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    // Every pixel is written, so the layout that it had does not matter.
    record_use(commands, VK_IMAGE_LAYOUT_UNDEFINED, layout, by_copies, [&](VkCommandBuffer inside) {
      vulkan().vkCmdCopyBufferToImage(inside, range().buffer, image().image, layout, 1, &region);
    });
  }
};

Status check_image(const GpuContext& context, const VulkanImage& image) {
  if (image.image == VK_NULL_HANDLE) return invalid("expected an image to wrap, found a null handle");
  VKC_TRY(check_image_size(context, image.width, image.height));
  if (image.layout == VK_IMAGE_LAYOUT_UNDEFINED || image.layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
    return invalid(
        "expected the layout that the image is to be left in, found an initial one; set VulkanImage::layout");
  if (image.owner < VK_QUEUE_FAMILY_FOREIGN_EXT) {
    return invalid(
        "expected a foreign or external owner, found queue family {}; share the image concurrently, or "
        "transfer it yourself",
        image.owner);
  }
  return {};
}

Result<PixelFormat> output_format(VkFormat format) {
  switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_R8G8B8A8_UINT: return PixelFormat::rgba8;
    case VK_FORMAT_R8_UNORM:
    case VK_FORMAT_R8_SRGB:
    case VK_FORMAT_R8_UINT: return PixelFormat::r8;
    case VK_FORMAT_R32_SFLOAT: return PixelFormat::r32f;
    case VK_FORMAT_R16G16B16A16_SFLOAT: return PixelFormat::rgba16f;
    default:
      return unsupported(
          "expected an output image of R8G8B8A8, R8, R32_SFLOAT or R16G16B16A16_SFLOAT, found VkFormat {}",
          static_cast<int>(format));
  }
}

template <class Kind>
Result<std::unique_ptr<Kind>> create_storage(const GpuContext& context, const VulkanImage& image, Holds holds,
                                             DType dtype, const Shape& shape) {
  VKC_TRY(check_dims(to_dims(shape)));
  VKC_ASSIGN(Buffer mirror,
             Buffer::create(context, storage_bytes(holds, dtype, shape), Buffer::Access::device_only));
  return std::make_unique<Kind>(context, holds, std::move(mirror), image);
}

Result<DeviceTensor> cleared(DeviceTensor tensor) {
  VKC_TRY(DeviceTensorAccess::clear(tensor));
  return tensor;
}

}  // namespace

Status check_image_size(const GpuContext& context, uint32_t width, uint32_t height) {
  const int64_t most = std::min<int64_t>(context.adapter().traits.max_image_side, 65535);
  if (width >= 1 && height >= 1 && width <= most && height <= most) return {};
  return invalid("expected an image with sides of 1 to {} pixels, found {}x{}; set its width and height",
                 most, width, height);
}

Result<DeviceTensor> wrap_image_input(const Device& device, const VulkanImage& image,
                                      const ImageSampling& sampling) {
  return wrap_owned_image_input(device, image, sampling, nullptr);
}

Result<DeviceTensor> wrap_owned_image_input(const Device& device, const VulkanImage& image,
                                            const ImageSampling& sampling,
                                            std::shared_ptr<const void> owner) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    const GpuContext& context = *GpuContext::of(device);
    VKC_TRY(check_image(context, image));
    const int channels = sampling.float_channels;
    if (channels < 0 || channels > 4) return invalid("expected 0 to 4 float channels, found {}", channels);
    const DType dtype = channels == 0 ? u8 : f32;
    Shape shape = {image.height, image.width};
    if (channels != 1) shape.push_back(channels == 0 ? 4 : channels);
    VKC_ASSIGN(auto storage,
               create_storage<InputImage>(context, image, channels == 0 ? Holds::rgba_input : Holds::words,
                                          dtype, shape));
    VKC_TRY(storage->prepare(context, sampling, std::move(owner)));
    return cleared(DeviceTensorAccess::create(device, dtype, shape, std::move(storage)));
  });
}

Result<DeviceTensor> wrap_image_output(const Device& device, const VulkanImage& image) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    const GpuContext& context = *GpuContext::of(device);
    VKC_TRY(check_image(context, image));
    VKC_ASSIGN(const PixelFormat format, output_format(image.format));
    VKC_ASSIGN(const auto type, image_type(format, image.width, image.height));
    const auto& [dtype, shape] = type;
    VKC_ASSIGN(auto storage, create_storage<OutputImage>(context, image, holds_for_image_output(dtype, shape),
                                                         dtype, shape));
    return cleared(DeviceTensorAccess::create(device, dtype, shape, std::move(storage)));
  });
}

}  // namespace vkc

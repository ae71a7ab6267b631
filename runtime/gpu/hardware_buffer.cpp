// Imports an AHardwareBuffer. It needs only Vulkan's headers, so it is built and tested on every system.
#include <vulkan/vulkan_core.h>
// After the core, which it needs.
#include <vulkan/vulkan_android.h>

#include "gpu/image_capture.h"
#include "gpu/memory.h"
#include "gpu/wrapped_images.h"
#include "vkc/android.h"

namespace vkc {
namespace {

class HardwareImage {
 public:
  explicit HardwareImage(const GpuContext& context) : context_(context), vulkan_(context.vulkan()) {}

  /// Fills in the handle and the format of `image`, and how it is sampled.
  Status import(AHardwareBuffer* buffer, VulkanImage& image, ImageSampling& sampling) {
    VKC_TRY(describe(buffer));
    image.format = is_external() ? VK_FORMAT_UNDEFINED : format_.format;
    VKC_TRY(create_image(image));
    VKC_TRY(bind_memory(buffer));
    if (is_external()) VKC_TRY(create_sampler());
    image.image = *image_;
    sampling.conversion = *conversion_;
    sampling.sampler = *sampler_;
    return {};
  }

 private:
  /// YCbCr goes by the external format even if Vulkan has a name for it, so that the driver orders its
  /// planes. The suggested model does not tell: some drivers suggest BT.601 for RGBA too.
  bool is_external() const {
    return format_.format == VK_FORMAT_UNDEFINED || format_.format >= VK_FORMAT_G8B8G8R8_422_UNORM;
  }
  VkExternalFormatANDROID external_format() const {
    return {.sType = VK_STRUCTURE_TYPE_EXTERNAL_FORMAT_ANDROID,
            .externalFormat = is_external() ? format_.externalFormat : 0};
  }

  Status describe(const AHardwareBuffer* buffer) {
    const auto get_properties = reinterpret_cast<PFN_vkGetAndroidHardwareBufferPropertiesANDROID>(
        context_.instance().vkGetDeviceProcAddr(vulkan_.device,
                                                "vkGetAndroidHardwareBufferPropertiesANDROID"));
    if (get_properties == nullptr) {
      return unsupported(
          "a hardware buffer needs {}, which this device lacks; enable the extensions of vulkan_wishes(), or "
          "give the image's planes as an ImageView",
          VK_ANDROID_EXTERNAL_MEMORY_ANDROID_HARDWARE_BUFFER_EXTENSION_NAME);
    }
    properties_.pNext = &format_;
    VKC_TRY(check(get_properties(vulkan_.device, buffer, &properties_), "describe the hardware buffer"));
    if (!is_external() || context_.adapter().features.sampler_ycbcr_conversion) return {};
    return unsupported(
        "this hardware buffer needs samplerYcbcrConversion; enable it and say so in VulkanDevice::enabled");
  }

  Status create_image(const VulkanImage& image) {
    const VkExternalFormatANDROID format = external_format();
    const VkExternalMemoryImageCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
        .pNext = &format,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID};
    VKC_ASSIGN(image_, vulkan_.create(vulkan_.vkCreateImage, vulkan_.vkDestroyImage,
                                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                       .pNext = &external,
                                       .imageType = VK_IMAGE_TYPE_2D,
                                       .format = image.format,
                                       .extent = {image.width, image.height, 1},
                                       .mipLevels = 1,
                                       .arrayLayers = 1,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .tiling = VK_IMAGE_TILING_OPTIMAL,
                                       .usage = VK_IMAGE_USAGE_SAMPLED_BIT},
                                      "create an image for the hardware buffer"));
    return {};
  }

  /// Such an image may not be asked what memory it needs, and must have it to itself.
  Status bind_memory(AHardwareBuffer* buffer) {
    const VkImportAndroidHardwareBufferInfoANDROID imported = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_ANDROID_HARDWARE_BUFFER_INFO_ANDROID, .buffer = buffer};
    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .pNext = &imported, .image = *image_};
    const VkMemoryRequirements needs = {.size = properties_.allocationSize,
                                        .memoryTypeBits = properties_.memoryTypeBits};
    VKC_ASSIGN(memory_,
               Allocation::create(context_, needs, {0}, &dedicated).with_context("the hardware buffer"));
    return check(vulkan_.vkBindImageMemory(vulkan_.device, *image_, *memory_, 0), "bind the hardware buffer");
  }

  Status create_sampler() {
    const VkExternalFormatANDROID format = external_format();
    VKC_ASSIGN(conversion_,
               vulkan_.create(vulkan_.vkCreateSamplerYcbcrConversion, vulkan_.vkDestroySamplerYcbcrConversion,
                              {.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
                               .pNext = &format,
                               .ycbcrModel = format_.suggestedYcbcrModel,
                               .ycbcrRange = format_.suggestedYcbcrRange,
                               .components = format_.samplerYcbcrConversionComponents,
                               .xChromaOffset = format_.suggestedXChromaOffset,
                               .yChromaOffset = format_.suggestedYChromaOffset,
                               .chromaFilter = VK_FILTER_NEAREST},
                              "convert the hardware buffer's format"));
    const VkSamplerYcbcrConversionInfo conversion = {.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO,
                                                     .conversion = *conversion_};
    VKC_ASSIGN(sampler_, create_nearest_sampler(vulkan_, &conversion));
    return {};
  }

  const GpuContext& context_;
  const Vulkan& vulkan_;
  VkAndroidHardwareBufferPropertiesANDROID properties_ = {
      VK_STRUCTURE_TYPE_ANDROID_HARDWARE_BUFFER_PROPERTIES_ANDROID};
  VkAndroidHardwareBufferFormatPropertiesANDROID format_ = {
      VK_STRUCTURE_TYPE_ANDROID_HARDWARE_BUFFER_FORMAT_PROPERTIES_ANDROID};
  Allocation memory_;
  Owned<VkImage> image_;
  Owned<VkSamplerYcbcrConversion> conversion_;
  Owned<VkSampler> sampler_;
};

}  // namespace

Result<DeviceTensor> wrap_hardware_buffer(const Device& device, AHardwareBuffer* buffer, std::uint32_t width,
                                          std::uint32_t height) {
  return without_exceptions([&]() -> Result<DeviceTensor> {
    if (buffer == nullptr) return invalid("expected a hardware buffer, found a null pointer");
    const GpuContext& context = *GpuContext::of(device);
    VKC_TRY(check_image_size(context, width, height));
    // What is outside Vulkan knows no layout, and sees an image as if it were in the general one.
    VulkanImage image = {.width = width,
                         .height = height,
                         .layout = VK_IMAGE_LAYOUT_GENERAL,
                         .owner = VK_QUEUE_FAMILY_FOREIGN_EXT};
    ImageSampling sampling;
    const auto imported = std::make_shared<HardwareImage>(context);
    VKC_TRY(imported->import(buffer, image, sampling));
    return wrap_owned_image_input(device, image, sampling, imported);
  });
}

}  // namespace vkc

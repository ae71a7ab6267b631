#include "gpu/image_capture.h"

#include "core/shapes.h"
#include "gpu/spirv_specializer.h"

namespace vkc {
namespace {

enum class TexelKind : std::uint8_t { colour, srgb_colour, grey, srgb_grey, ycbcr };

Result<TexelKind> kind_of(VkFormat format, const ImageSampling& sampling) {
  if (sampling.conversion != VK_NULL_HANDLE) return TexelKind::ycbcr;
  switch (format) {
    case VK_FORMAT_R8_UNORM:
    case VK_FORMAT_R16_UNORM:
    case VK_FORMAT_R16_SFLOAT:
    case VK_FORMAT_R32_SFLOAT: return TexelKind::grey;
    case VK_FORMAT_R8_SRGB: return TexelKind::srgb_grey;
    case VK_FORMAT_R5G6B5_UNORM_PACK16:
    case VK_FORMAT_R8G8_UNORM:
    case VK_FORMAT_R8G8_SNORM:
    case VK_FORMAT_R8G8B8_UNORM:
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_A8B8G8R8_UNORM_PACK32:
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32:
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
    case VK_FORMAT_B10G11R11_UFLOAT_PACK32:
    case VK_FORMAT_R16G16_UNORM:
    case VK_FORMAT_R16G16_SNORM:
    case VK_FORMAT_R16G16_SFLOAT:
    case VK_FORMAT_R16G16B16A16_UNORM:
    case VK_FORMAT_R16G16B16A16_SFLOAT:
    case VK_FORMAT_R32G32_SFLOAT:
    case VK_FORMAT_R32G32B32A32_SFLOAT: return TexelKind::colour;
    case VK_FORMAT_R8G8B8_SRGB:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32: return TexelKind::srgb_colour;
    case VK_FORMAT_G8B8G8R8_422_UNORM:
    case VK_FORMAT_B8G8R8G8_422_UNORM:
    case VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM:
    case VK_FORMAT_G8_B8R8_2PLANE_420_UNORM:
    case VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM:
    case VK_FORMAT_G8_B8R8_2PLANE_422_UNORM:
    case VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM:
    case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16: return TexelKind::ycbcr;
    default:
      return unsupported(
          "expected an uncompressed UNORM, SRGB, float or YCbCr format, found VkFormat {}; blit the image to "
          "R8G8B8A8_UNORM, or give ImageSampling the conversion of an external format",
          static_cast<int>(format));
  }
}

/// As shaders/image/capture.comp numbers them. The sampler itself decodes an sRGB format.
int curve_of(TexelKind kind, ImageSampling::Colours colours) {
  constexpr int none = 0, decode = 1, encode = 2;
  const bool is_decoded = kind == TexelKind::srgb_colour || kind == TexelKind::srgb_grey;
  if (colours == ImageSampling::Colours::to_linear) return is_decoded ? none : decode;
  return is_decoded || colours == ImageSampling::Colours::to_srgb ? encode : none;
}

VkFormatFeatureFlags features_of(const GpuContext& context, const VulkanImage& image) {
  VkFormatProperties properties = {};
  context.instance().vkGetPhysicalDeviceFormatProperties(context.adapter().handle, image.format, &properties);
  return image.tiling == VK_IMAGE_TILING_LINEAR ? properties.linearTilingFeatures
                                                : properties.optimalTilingFeatures;
}

Status check_support(const GpuContext& context, const VulkanImage& image, TexelKind kind,
                     const ImageSampling& sampling) {
  if ((sampling.conversion == VK_NULL_HANDLE) != (sampling.sampler == VK_NULL_HANDLE))
    return invalid("expected both ImageSampling::conversion and ::sampler or neither, found one");
  if (kind == TexelKind::ycbcr && !context.adapter().features.sampler_ycbcr_conversion) {
    return unsupported(
        "a YCbCr image needs samplerYcbcrConversion; enable it and say so in VulkanDevice::enabled, or wrap "
        "a buffer of the image's planes");
  }
  if (sampling.conversion != VK_NULL_HANDLE) return {};
  constexpr VkFormatFeatureFlags any_siting =
      VK_FORMAT_FEATURE_MIDPOINT_CHROMA_SAMPLES_BIT | VK_FORMAT_FEATURE_COSITED_CHROMA_SAMPLES_BIT;
  const VkFormatFeatureFlags features = features_of(context, image);
  if ((features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) != 0 &&
      (kind != TexelKind::ycbcr || (features & any_siting) != 0))
    return {};
  return unsupported("{} cannot sample VkFormat {} with this tiling; wrap a buffer of the image's pixels",
                     context.adapter().info.name, static_cast<int>(image.format));
}

/// Chroma is that of the nearest sample, as it is for images in host memory.
Result<Owned<VkSamplerYcbcrConversion>> create_conversion(const GpuContext& context, const VulkanImage& image,
                                                          const ImageSampling& sampling) {
  const bool has_midpoints =
      (features_of(context, image) & VK_FORMAT_FEATURE_MIDPOINT_CHROMA_SAMPLES_BIT) != 0;
  const VkChromaLocation siting =
      has_midpoints ? VK_CHROMA_LOCATION_MIDPOINT : VK_CHROMA_LOCATION_COSITED_EVEN;
  const VkComponentMapping swapped = {.r = VK_COMPONENT_SWIZZLE_B, .b = VK_COMPONENT_SWIZZLE_R};
  const Vulkan& vulkan = context.vulkan();
  return vulkan.create(
      vulkan.vkCreateSamplerYcbcrConversion, vulkan.vkDestroySamplerYcbcrConversion,
      {.sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
       .format = image.format,
       .ycbcrModel = sampling.matrix == YuvMatrix::bt601 ? VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601
                                                         : VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709,
       .ycbcrRange = sampling.range == YuvRange::full ? VK_SAMPLER_YCBCR_RANGE_ITU_FULL
                                                      : VK_SAMPLER_YCBCR_RANGE_ITU_NARROW,
       .components = sampling.red_chroma_first ? swapped : VkComponentMapping(),
       .xChromaOffset = siting,
       .yChromaOffset = siting,
       .chromaFilter = VK_FILTER_NEAREST},
      "create a YCbCr conversion");
}

}  // namespace

Result<ImageCapture> ImageCapture::create(const GpuContext& context, const VulkanImage& image,
                                          const ImageSampling& sampling, const BufferRange& target) {
  VKC_ASSIGN(const TexelKind kind, kind_of(image.format, sampling));
  VKC_TRY(check_support(context, image, kind, sampling));
  if (target.bytes > context.adapter().traits.max_buffer_bytes) {
    return unsupported("the image takes {} bytes, and this device binds at most {}; wrap a smaller mip level",
                       target.bytes, context.adapter().traits.max_buffer_bytes);
  }
  ImageCapture self;
  self.vulkan_ = &context.vulkan();
  // The centre of an odd pixel is a tie between two cosited chroma samples. The caller's sampler may blend.
  const float within_pixel = sampling.sampler == VK_NULL_HANDLE ? 0.25F : 0.5F;
  self.push_ = {static_cast<int32_t>(image.width), static_cast<int32_t>(image.height), within_pixel};
  VkSamplerYcbcrConversionInfo ycbcr = {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
                                        sampling.conversion};
  const auto* conversion = kind == TexelKind::ycbcr ? &ycbcr : nullptr;
  if (kind == TexelKind::ycbcr && ycbcr.conversion == VK_NULL_HANDLE) {
    VKC_ASSIGN(self.conversion_, create_conversion(context, image, sampling));
    ycbcr.conversion = *self.conversion_;
  }
  if (sampling.sampler == VK_NULL_HANDLE) {
    VKC_ASSIGN(self.sampler_, create_nearest_sampler(context.vulkan(), conversion));
  }
  VKC_TRY(self.create_view(image, conversion));
  VKC_TRY(self.create_layouts(sampling.sampler != VK_NULL_HANDLE ? sampling.sampler : *self.sampler_));
  VKC_TRY(self.create_pipeline({.float_channels = sampling.float_channels,
                                .curve = curve_of(kind, sampling.colours),
                                .is_grey = kind == TexelKind::grey || kind == TexelKind::srgb_grey}));
  VKC_TRY(self.create_descriptors(sampled_layout(image), target));
  return self;
}

Result<Owned<VkSampler>> create_nearest_sampler(const Vulkan& vulkan,
                                                const VkSamplerYcbcrConversionInfo* conversion) {
  return vulkan.create(vulkan.vkCreateSampler, vulkan.vkDestroySampler,
                       {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                        .pNext = conversion,
                        .magFilter = VK_FILTER_NEAREST,
                        .minFilter = VK_FILTER_NEAREST,
                        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                        .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE},
                       "create a sampler");
}

Status ImageCapture::create_view(const VulkanImage& image, const VkSamplerYcbcrConversionInfo* conversion) {
  VKC_ASSIGN(view_, vulkan_->create(vulkan_->vkCreateImageView, vulkan_->vkDestroyImageView,
                                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .pNext = conversion,
                                     .image = image.image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = image.format,
                                     .subresourceRange = subresource_of(image)},
                                    "create a view of the image"));
  return {};
}

/// A sampler that converts YCbCr must be part of the layout, so each image has a pipeline of its own.
Status ImageCapture::create_layouts(VkSampler sampler) {
  const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
      {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
       {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, &sampler}}};
  VKC_ASSIGN(layout_, KernelLayout::create(*vulkan_, bindings, sizeof(push_)));
  return {};
}

Status ImageCapture::create_pipeline(const shaders::Capture::Constants& constants) {
  const Kernel& kernel = shaders::Capture::variants()[0];
  VKC_ASSIGN(pipeline_,
             create_compute_pipeline(*vulkan_, specialize_spirv(spirv_of(kernel), constants.words()),
                                     *layout_.pipeline, kernel.name));
  return {};
}

Status ImageCapture::create_descriptors(VkImageLayout layout, const BufferRange& target) {
  // A YCbCr image may take a descriptor for each plane, and an external format one more.
  std::vector<VkDescriptorType> types(4, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
  types.push_back(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  VKC_ASSIGN(pool_, create_descriptor_pool(*vulkan_, 1, types));
  VKC_ASSIGN(descriptors_, allocate_descriptors(*vulkan_, *pool_, *layout_.set));
  const VkDescriptorBufferInfo buffer = target.info();
  const VkDescriptorImageInfo image = {.imageView = *view_, .imageLayout = layout};
  for (const uint32_t binding : {0, 1}) {
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = descriptors_,
                                        .dstBinding = binding,
                                        .descriptorCount = 1,
                                        .descriptorType = binding == 0 ? types.back() : types.front(),
                                        .pImageInfo = &image,
                                        .pBufferInfo = &buffer};
    vulkan_->vkUpdateDescriptorSets(vulkan_->device, 1, &write, 0, nullptr);
  }
  return {};
}

void ImageCapture::record(VkCommandBuffer commands) const {
  vulkan_->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *pipeline_);
  vulkan_->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *layout_.pipeline, 0, 1,
                                   &descriptors_, 0, nullptr);
  vulkan_->vkCmdPushConstants(commands, *layout_.pipeline, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(push_),
                              &push_);
  vulkan_->vkCmdDispatch(commands, div_up(push_.width, shaders::Capture::Constants().group_size),
                         push_.height, 1);
}

}  // namespace vkc

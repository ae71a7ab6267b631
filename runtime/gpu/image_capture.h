// The dispatch that samples the caller's image into a buffer.
#pragma once

#include "gpu/commands.h"
#include "shaders/capture.h"
#include "vkc/vulkan.h"

namespace vkc {

class ImageCapture {
 public:
  /// `target` gets dense rgba8 rows, or floats if `sampling` asks for them.
  static Result<ImageCapture> create(const GpuContext& context, const VulkanImage& image,
                                     const ImageSampling& sampling, const BufferRange& target);

  /// The image must be in sampled_layout(). Records no barrier.
  void record(VkCommandBuffer commands) const;

 private:
  Status create_view(const VulkanImage& image, const VkSamplerYcbcrConversionInfo* conversion);
  Status create_layouts(VkSampler sampler);
  Status create_pipeline(const shaders::Capture::Constants& constants);
  Status create_descriptors(VkImageLayout layout, const BufferRange& target);

  const Vulkan* vulkan_ = nullptr;
  shaders::Capture::Push push_ = {};
  Owned<VkSamplerYcbcrConversion> conversion_;
  Owned<VkSampler> sampler_;
  Owned<VkImageView> view_;
  KernelLayout layout_;
  Owned<VkPipeline> pipeline_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet descriptors_ = VK_NULL_HANDLE;
};

/// `conversion` may be null.
Result<Owned<VkSampler>> create_nearest_sampler(const Vulkan& vulkan,
                                                const VkSamplerYcbcrConversionInfo* conversion);

inline VkImageLayout sampled_layout(const VulkanImage& image) {
  return image.layout == VK_IMAGE_LAYOUT_GENERAL ? image.layout : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

inline VkImageSubresourceRange subresource_of(const VulkanImage& image) {
  return {VK_IMAGE_ASPECT_COLOR_BIT, image.mip_level, 1, image.array_layer, 1};
}

}  // namespace vkc

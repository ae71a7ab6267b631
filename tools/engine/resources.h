// Images, buffers and pipelines of the app's own.
#pragma once

#include <functional>

#include "vkc/vulkan.h"

namespace engine {

inline constexpr VkDescriptorType sampled_image = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
inline constexpr VkDescriptorType storage_image = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
inline constexpr VkDescriptorType storage_buffer = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
inline constexpr VkDescriptorType uniform_buffer = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;

inline constexpr VkFormat rgba8 = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkImageSubresourceRange colour_range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

struct Image {
  VkImage handle = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkExtent2D size = {};
  VkImageView view = VK_NULL_HANDLE;
};

struct HostBuffer : vkc::VulkanBuffer {
  std::span<std::byte> memory;  ///< Coherent.
};

/// An image that a pass draws to.
struct Target {
  Image image;
  VkRenderPass pass = VK_NULL_HANDLE;
  VkFramebuffer framebuffer = VK_NULL_HANDLE;
};

/// Every stage sees its bindings and 128 bytes of push constants. Images are sampled bilinearly.
struct Pipeline {
  VkPipelineBindPoint kind = VK_PIPELINE_BIND_POINT_GRAPHICS;
  std::vector<VkDescriptorType> bindings;
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;
};

using Spirv = std::span<const std::uint32_t>;

/// Owns all that it makes. The frames that use any of it must be complete before it goes.
class Resources {
 public:
  explicit Resources(const vkc::VulkanDevice& device)
      : physical_device_(device.physical_device), device_(device.device) {}
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  ~Resources() { clear(); }

  void clear();

  /// It can also be sampled, and copied from and to.
  vkc::Result<Image> image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage = 0);
  /// Adds a view to an image of a swapchain.
  vkc::Result<Image> with_view(Image image);
  /// Buffers can be storage buffers, and be copied from and to.
  vkc::Result<vkc::VulkanBuffer> buffer(VkDeviceSize bytes);
  vkc::Result<HostBuffer> host_buffer(VkDeviceSize bytes);
  vkc::Result<HostBuffer> host_buffer(std::span<const std::byte> contents);

  /// A pass that leaves its image in `layout`.
  vkc::Result<VkRenderPass> pass(VkFormat format, VkImageLayout layout);
  vkc::Result<Target> target(const Image& image, VkRenderPass pass);
  /// An RGBA8 image, which its pass leaves ready to be sampled.
  vkc::Result<Target> off_screen(VkExtent2D size);

  /// Draws triangles with no vertex buffer, blended by their alpha.
  vkc::Result<Pipeline> graphics(VkRenderPass pass, Spirv vertex, Spirv fragment,
                                 std::vector<VkDescriptorType> bindings);
  vkc::Result<Pipeline> compute(Spirv code, std::vector<VkDescriptorType> bindings);

  /// Any other object, from its vkCreate and vkDestroy functions.
  template <class Handle, class Info>
  vkc::Result<Handle> create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                       Handle*),
                             void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                             const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = make(device_, &info, nullptr, &handle);
    if (const vkc::Status kept = keep(result, [this, destroy, handle] { destroy(device_, handle, nullptr); });
        !kept)
      return kept;
    return handle;
  }

 private:
  vkc::Status keep(VkResult result, std::function<void()> destroy);
  vkc::Result<VkDeviceMemory> allocate(const VkMemoryRequirements& needs, bool for_host);
  vkc::Result<HostBuffer> any_buffer(VkDeviceSize bytes, bool for_host);
  vkc::Result<Pipeline> layouts(VkPipelineBindPoint kind, std::vector<VkDescriptorType> bindings);
  vkc::Result<VkPipelineShaderStageCreateInfo> stage(VkShaderStageFlagBits kind, Spirv code);

  VkPhysicalDevice physical_device_;
  VkDevice device_;
  std::vector<std::function<void()>> destroyers_;
};

}  // namespace engine

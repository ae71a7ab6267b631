// vkc on the caller's Vulkan objects. docs/engine-integration.md has the rules.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

#include "vkc/device_tensor.h"
#include "vkc/session.h"

#pragma GCC visibility push(default)
namespace vkc {

/// The optional features that vkc can use. Each stands for the Vulkan features named, with their extensions
/// or a version that has them.
struct VulkanFeatures {
  bool shader_float16 = false;            ///< shaderFloat16
  bool sampler_ycbcr_conversion = false;  ///< samplerYcbcrConversion
  bool subgroup_size_control = false;     ///< subgroupSizeControl, computeFullSubgroups
  bool cooperative_matrix = false;  ///< cooperativeMatrix, vulkanMemoryModel, vulkanMemoryModelDeviceScope
};

struct VulkanWishes {
  VulkanFeatures features;
  std::vector<const char*> extensions;  ///< Of the device, as Vulkan 1.1 needs them for those features.
};

/// What vkc would like enabled, of what this device has. It needs none of it.
Result<VulkanWishes> vulkan_wishes(PFN_vkGetInstanceProcAddr get_instance_proc_addr, VkInstance instance,
                                   VkPhysicalDevice physical_device);

struct VulkanDevice {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;  ///< Made with an apiVersion of 1.1 or later.
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
  VulkanFeatures enabled = {};
  /// Called round each vkQueueSubmit. Set both if other threads use the queue while vkc is being called.
  std::function<void()> lock_queue = {}, unlock_queue = {};
  /// As in DeviceOptions.
  std::optional<std::chrono::milliseconds> timeout = {};
  bool floor = false;
};

/// The handles stay the caller's, and must outlive the Device and all that was made on it.
Result<Device> adopt_device(const VulkanDevice& device);

/// Bytes of a buffer.
struct VulkanBuffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize bytes = 0;
  VkBufferUsageFlags usage = 0;  ///< What it was created with.
};

/// Where a tensor's words, or an image's dense rows, lie. Memory of vkc's can be a storage, uniform, vertex,
/// index or indirect buffer, and either side of a copy. For a wrapped VkImage this is vkc's copy of it.
Result<VulkanBuffer> vulkan_buffer(const DeviceTensor& tensor);

/// The caller's buffer as a tensor, for inputs and outputs.
Result<DeviceTensor> wrap_buffer(const Device& device, const VulkanBuffer& buffer, DType dtype, Shape shape);

/// One level of one layer of a 2-D image with one sample.
struct VulkanImage {
  VkImage image = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  std::uint32_t width = 0, height = 0;  ///< Of the whole level.
  /// An input is in this layout whenever vkc's commands run. Inputs and outputs are left in it.
  VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  VkImageTiling tiling = VK_IMAGE_TILING_OPTIMAL;
  std::uint32_t mip_level = 0, array_layer = 0;
  /// VK_QUEUE_FAMILY_FOREIGN_EXT or _EXTERNAL: vkc acquires it from there for each use, and releases it.
  std::uint32_t owner = VK_QUEUE_FAMILY_IGNORED;
};

/// How an input image is read.
struct ImageSampling {
  enum class Colours : std::uint8_t {
    as_stored,  ///< The values in memory, even if the format is sRGB.
    to_linear,  ///< They are sRGB, and the model gets linear light.
    to_srgb,    ///< They are linear light, unless the format is sRGB, and the model gets sRGB.
  };
  Colours colours = Colours::as_stored;
  /// 0 gives an image, for an image input. 1 to 4 gives the first channels as float32 [H, W] or [H, W, n],
  /// for a tensor input: depth, or motion vectors.
  int float_channels = 0;

  /// For a YCbCr format.
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;
  bool red_chroma_first = false;  ///< As in NV21 and YV12.
  /// In place of those three, the caller's conversion and a sampler made with it, as an Android external
  /// format needs.
  VkSamplerYcbcrConversion conversion = VK_NULL_HANDLE;
  VkSampler sampler = VK_NULL_HANDLE;
};

// Wrap each image once, and keep the handle: every run that it is set on reads or writes the image anew.

/// The image needs VK_IMAGE_USAGE_SAMPLED_BIT.
Result<DeviceTensor> wrap_image_input(const Device& device, const VulkanImage& image,
                                      const ImageSampling& sampling = {});
/// The buffer needs VK_BUFFER_USAGE_TRANSFER_SRC_BIT.
Result<DeviceTensor> wrap_image_input(const Device& device, const VulkanBuffer& buffer,
                                      const ImageLayout& layout);
/// The image needs VK_IMAGE_USAGE_TRANSFER_DST_BIT, and is R8G8B8A8, R8, R32_SFLOAT or R16G16B16A16_SFLOAT.
Result<DeviceTensor> wrap_image_output(const Device& device, const VulkanImage& image);
/// The rows have no gaps, and the buffer holds a whole number of words.
Result<DeviceTensor> wrap_image_output(const Device& device, const VulkanBuffer& buffer, PixelFormat format,
                                       std::int64_t width, std::int64_t height);

/// What a submission waits for and signals.
struct VulkanSync {
  std::span<const VkSemaphore> wait = {}, signal = {};
  /// Empty, or a value for each semaphore if any is a timeline semaphore.
  std::span<const std::uint64_t> wait_values = {}, signal_values = {};
  VkFence fence = VK_NULL_HANDLE;
};

/// Session::submit with the caller's semaphores and fence.
Status submit(Session& session, const VulkanSync& sync);
/// Records a whole run into the caller's command buffer, outside a render pass. The session, and the tensors
/// set on it, must live until those commands are complete.
Status record(Session& session, VkCommandBuffer commands);

}  // namespace vkc
#pragma GCC visibility pop

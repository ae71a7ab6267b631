// vkc on the caller's Vulkan objects, which must outlive all that is made from them.
// docs/engine-integration.md has the rules.
#pragma once

#include <vulkan/vulkan_core.h>

#include "vkc/c/stream.h"

VKC_C_BEGIN

/// Bits. docs/engine-integration.md gives the Vulkan features that each stands for.
typedef uint32_t vkc_features;
enum {
  VKC_FEATURE_SHADER_FLOAT16 = 1,
  VKC_FEATURE_SAMPLER_YCBCR_CONVERSION = 2,
  VKC_FEATURE_SUBGROUP_SIZE_CONTROL = 4,
  VKC_FEATURE_COOPERATIVE_MATRIX = 8
};

typedef struct vkc_vulkan_wishes {
  uint32_t size;
  vkc_features features;
  const char* extensions[32];  ///< Of the device, for those features. A NULL ends the list.
} vkc_vulkan_wishes;

/// What vkc would like enabled, of what this device has. It needs none of it.
VKC_C_API vkc_status vkc_get_vulkan_wishes(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                           VkInstance instance, VkPhysicalDevice physical_device,
                                           vkc_vulkan_wishes* wishes);

typedef void (*vkc_queue_callback)(void* user);

typedef struct vkc_vulkan_device {
  uint32_t size;
  uint32_t queue_family;
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;  ///< Made with an apiVersion of 1.1 or later.
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue;
  /// Called round each vkQueueSubmit. Set both if other threads use the queue while vkc is being called.
  vkc_queue_callback lock_queue;
  vkc_queue_callback unlock_queue;
  void* user;
  vkc_features enabled;
  int32_t timeout_ms;  ///< As in vkc_device_options, as is `floor`.
  vkc_bool floor;
  uint32_t reserved;
} vkc_vulkan_device;

VKC_C_API vkc_status vkc_device_adopt(const vkc_vulkan_device* vulkan, vkc_device** device);

typedef struct vkc_vulkan_buffer {
  uint32_t size;
  VkBufferUsageFlags usage;  ///< What it was created with.
  VkBuffer buffer;
  uint64_t offset;
  uint64_t bytes;
} vkc_vulkan_buffer;

/// How the colours of an input image are read.
typedef int32_t vkc_colours;
enum { VKC_COLOURS_AS_STORED = 0, VKC_COLOURS_TO_LINEAR = 1, VKC_COLOURS_TO_SRGB = 2 };

/// One level of one layer of a 2-D image with one sample.
typedef struct vkc_vulkan_image {
  uint32_t size;
  VkFormat format;
  VkImage image;
  uint32_t width;
  uint32_t height;
  /// An input is in this layout whenever vkc's commands run, and either kind is left in it. Default:
  /// VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL.
  VkImageLayout layout;
  VkImageTiling tiling;
  uint32_t mip_level;
  uint32_t array_layer;
  /// VK_QUEUE_FAMILY_FOREIGN_EXT or _EXTERNAL: vkc acquires it from there for each use, and releases it.
  uint32_t owner;

  // The rest says how an input is read.
  vkc_colours colours;
  int32_t float_channels;  ///< 1 to 4 gives float32 [H, W] or [H, W, n], for a tensor input.
  vkc_yuv_matrix matrix;
  vkc_bool is_full_range;
  vkc_bool red_chroma_first;
  VkSamplerYcbcrConversion conversion;  ///< With `sampler`, in place of the last three.
  VkSampler sampler;
} vkc_vulkan_image;

/// Where the words or the dense rows of a tensor on a device lie.
VKC_C_API vkc_status vkc_tensor_get_buffer(vkc_tensor* tensor, vkc_vulkan_buffer* buffer);

// Wrap each object once, and keep the tensor: every run that it is set on reads or writes the object anew.

VKC_C_API vkc_status vkc_wrap_buffer(vkc_device* device, const vkc_vulkan_buffer* buffer, vkc_dtype dtype,
                                     const int64_t* shape, int32_t rank, vkc_tensor** tensor);
VKC_C_API vkc_status vkc_wrap_image_input(vkc_device* device, const vkc_vulkan_image* image,
                                          vkc_tensor** tensor);
VKC_C_API vkc_status vkc_wrap_image_output(vkc_device* device, const vkc_vulkan_image* image,
                                           vkc_tensor** tensor);
/// Pixels in a buffer. The planes of `layout` have no data.
VKC_C_API vkc_status vkc_wrap_pixels_input(vkc_device* device, const vkc_vulkan_buffer* buffer,
                                           const vkc_image* layout, vkc_tensor** tensor);
VKC_C_API vkc_status vkc_wrap_pixels_output(vkc_device* device, const vkc_vulkan_buffer* buffer,
                                            vkc_pixel_format format, int32_t width, int32_t height,
                                            vkc_tensor** tensor);

/// An Android camera buffer as an image input; see docs/phones.md. This has never run on Android.
struct AHardwareBuffer;
VKC_C_API vkc_status vkc_wrap_hardware_buffer(vkc_device* device, struct AHardwareBuffer* camera,
                                              uint32_t width, uint32_t height, vkc_tensor** tensor);

/// What a submission waits for and signals.
typedef struct vkc_vulkan_sync {
  uint32_t size;
  int32_t wait_count;
  int32_t signal_count;
  uint32_t reserved;
  const VkSemaphore* wait;
  const VkSemaphore* signal;
  const uint64_t* wait_values;  ///< NULL, or one for each semaphore if any is a timeline semaphore.
  const uint64_t* signal_values;
  VkFence fence;
} vkc_vulkan_sync;

VKC_C_API vkc_status vkc_session_submit_synced(vkc_session* session, const vkc_vulkan_sync* sync);
/// The semaphores and the fence are signalled even when there is no work.
VKC_C_API vkc_status vkc_scheduler_advance_synced(vkc_scheduler* scheduler, vkc_pace pace, double amount,
                                                  const vkc_vulkan_sync* sync);

/// Records a whole run, outside a render pass. The session, and the tensors set on it, must live until those
/// commands are complete.
VKC_C_API vkc_status vkc_session_record(vkc_session* session, VkCommandBuffer commands);
/// Records the chunk of your frame number `frame`, outside a render pass. vkc learns that it is done from
/// vkc_scheduler_frames_complete().
VKC_C_API vkc_status vkc_scheduler_record(vkc_scheduler* scheduler, vkc_pace pace, double amount,
                                          VkCommandBuffer commands, int64_t frame);

VKC_C_END

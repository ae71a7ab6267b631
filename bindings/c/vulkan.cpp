#include "vkc/c/vulkan.h"

#include "conversions.h"
#include "handles.h"
#include "vkc/android.h"
#include "vkc/stream_vulkan.h"

using namespace vkc;
using namespace vkc::c;

namespace {

constexpr std::pair<vkc_features, bool VulkanFeatures::*> feature_bits[] = {
    {VKC_FEATURE_SHADER_FLOAT16, &VulkanFeatures::shader_float16},
    {VKC_FEATURE_SAMPLER_YCBCR_CONVERSION, &VulkanFeatures::sampler_ycbcr_conversion},
    {VKC_FEATURE_SUBGROUP_SIZE_CONTROL, &VulkanFeatures::subgroup_size_control},
    {VKC_FEATURE_COOPERATIVE_MATRIX, &VulkanFeatures::cooperative_matrix}};

std::function<void()> bound(vkc_queue_callback callback, void* user) {
  if (callback == nullptr) return {};
  return [callback, user] { callback(user); };
}

VulkanBuffer buffer_from(const vkc_vulkan_buffer* buffer) {
  const vkc_vulkan_buffer given = read_struct(buffer, "buffer");
  return {given.buffer, given.offset, given.bytes, given.usage};
}

VulkanImage vulkan_image_from(const vkc_vulkan_image& given) {
  const VulkanImage usual;
  return {.image = given.image,
          .format = given.format,
          .width = given.width,
          .height = given.height,
          .layout = or_default(given.layout, usual.layout),
          .tiling = given.tiling,
          .mip_level = given.mip_level,
          .array_layer = given.array_layer,
          .owner = or_default(given.owner, usual.owner)};
}

ImageSampling sampling_from(const vkc_vulkan_image& given) {
  using enum ImageSampling::Colours;
  static constexpr std::array colours = {as_stored, to_linear, to_srgb};
  return {.colours = pick(colours, given.colours, "colours"),
          .float_channels = given.float_channels,
          .matrix = matrix_from(given.matrix),
          .range = range_from(given.is_full_range),
          .red_chroma_first = given.red_chroma_first != 0,
          .conversion = given.conversion,
          .sampler = given.sampler};
}

VulkanSync sync_from(const vkc_vulkan_sync* sync) {
  const vkc_vulkan_sync given = read_struct(sync, "sync");
  const auto values = [](const uint64_t* first, int32_t count) {
    return list(first, first != nullptr ? count : 0, "values");
  };
  return {.wait = list(given.wait, given.wait_count, "wait"),
          .signal = list(given.signal, given.signal_count, "signal"),
          .wait_values = values(given.wait_values, given.wait_count),
          .signal_values = values(given.signal_values, given.signal_count),
          .fence = given.fence};
}

}  // namespace

vkc_status vkc_get_vulkan_wishes(PFN_vkGetInstanceProcAddr get_instance_proc_addr, VkInstance instance,
                                 VkPhysicalDevice physical_device, vkc_vulkan_wishes* wishes) {
  return guard(__func__, [&] {
    const VulkanWishes found = must(vulkan_wishes(get_instance_proc_addr, instance, physical_device));
    vkc_vulkan_wishes listed = {};
    for (const auto& [bit, member] : feature_bits) listed.features |= found.features.*member ? bit : 0;
    std::copy_n(found.extensions.begin(), std::min(found.extensions.size(), std::size(listed.extensions) - 1),
                listed.extensions);
    write_struct(wishes, "wishes", listed);
  });
}

vkc_status vkc_device_adopt(const vkc_vulkan_device* vulkan, vkc_device** device) {
  return give(__func__, device, [&] {
    const vkc_vulkan_device given = read_struct(vulkan, "vulkan");
    VulkanDevice handles = {.get_instance_proc_addr = given.get_instance_proc_addr,
                            .instance = given.instance,
                            .physical_device = given.physical_device,
                            .device = given.device,
                            .queue = given.queue,
                            .queue_family = given.queue_family,
                            .lock_queue = bound(given.lock_queue, given.user),
                            .unlock_queue = bound(given.unlock_queue, given.user),
                            .timeout = timeout_from(given.timeout_ms),
                            .floor = given.floor != 0};
    for (const auto& [bit, member] : feature_bits) handles.enabled.*member = (given.enabled & bit) != 0;
    return adopt_device(handles);
  });
}

vkc_status vkc_tensor_get_buffer(vkc_tensor* tensor, vkc_vulkan_buffer* buffer) {
  return guard(__func__, [&] {
    const VulkanBuffer found = must(vulkan_buffer(on_device(tensor, "tensor")));
    write_struct(
        buffer, "buffer",
        {.usage = found.usage, .buffer = found.buffer, .offset = found.offset, .bytes = found.bytes});
  });
}

vkc_status vkc_wrap_buffer(vkc_device* device, const vkc_vulkan_buffer* buffer, vkc_dtype dtype,
                           const int64_t* shape, int32_t rank, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return wrap_buffer(use(device, "device"), buffer_from(buffer), dtype_from(dtype),
                       vector_from(shape, rank, "shape"));
  });
}

vkc_status vkc_wrap_image_input(vkc_device* device, const vkc_vulkan_image* image, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    const vkc_vulkan_image given = read_struct(image, "image");
    return wrap_image_input(use(device, "device"), vulkan_image_from(given), sampling_from(given));
  });
}

vkc_status vkc_wrap_image_output(vkc_device* device, const vkc_vulkan_image* image, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return wrap_image_output(use(device, "device"), vulkan_image_from(read_struct(image, "image")));
  });
}

vkc_status vkc_wrap_pixels_input(vkc_device* device, const vkc_vulkan_buffer* buffer, const vkc_image* layout,
                                 vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return wrap_image_input(use(device, "device"), buffer_from(buffer), image_from(layout).layout);
  });
}

vkc_status vkc_wrap_pixels_output(vkc_device* device, const vkc_vulkan_buffer* buffer,
                                  vkc_pixel_format format, int32_t width, int32_t height,
                                  vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    return wrap_image_output(use(device, "device"), buffer_from(buffer), format_from(format), width, height);
  });
}

vkc_status vkc_wrap_hardware_buffer(vkc_device* device, AHardwareBuffer* camera, uint32_t width,
                                    uint32_t height, vkc_tensor** tensor) {
  return give(__func__, tensor, [&] {
    if (camera == nullptr) refuse("camera", "a pointer", "NULL");
    return wrap_hardware_buffer(use(device, "device"), camera, width, height);
  });
}

vkc_status vkc_session_submit_synced(vkc_session* session, const vkc_vulkan_sync* sync) {
  return guard(__func__, [&] { must(submit(use(session, "session"), sync_from(sync))); });
}

vkc_status vkc_scheduler_advance_synced(vkc_scheduler* scheduler, vkc_pace pace, double amount,
                                        const vkc_vulkan_sync* sync) {
  return guard(__func__,
               [&] { must(advance(use(scheduler, "scheduler"), pace_from(pace, amount), sync_from(sync))); });
}

vkc_status vkc_session_record(vkc_session* session, VkCommandBuffer commands) {
  return guard(__func__, [&] { must(record(use(session, "session"), commands)); });
}

vkc_status vkc_scheduler_record(vkc_scheduler* scheduler, vkc_pace pace, double amount,
                                VkCommandBuffer commands, int64_t frame) {
  return guard(__func__,
               [&] { must(record(use(scheduler, "scheduler"), pace_from(pace, amount), commands, frame)); });
}

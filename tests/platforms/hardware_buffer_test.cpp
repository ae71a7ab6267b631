// No driver here imports Android's buffers, so a stand-in for one lies over the real driver. It holds what
// vkc asks for to the extension's rules, and gives it an ordinary image of one colour.
#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>
// After the core, which it needs.
#include <vulkan/vulkan_android.h>

#include <string_view>

#include "core/elements.h"
#include "support/callers_vulkan.h"
#include "support/example.h"
#include "vkc/android.h"
#include "vkc/functions.h"

struct AHardwareBuffer {
  VkFormat format;
  VkSamplerYcbcrModelConversion model;
  std::uint64_t external_format;  ///< The one that vkc should ask for.
  VkDeviceMemory imported = VK_NULL_HANDLE;
  int conversions = 0;
};

namespace vkc {
namespace {

constexpr VkFormat real_format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr std::uint64_t drivers_format = 0x506;
constexpr VkDeviceSize buffer_bytes = 12345;
constexpr std::uint32_t memory_type = 5;
constexpr auto rgb = VK_SAMPLER_YCBCR_MODEL_CONVERSION_RGB_IDENTITY;
constexpr auto bt709 = VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709;

CallersVulkan& app() { return *CallersVulkan::integrated_and_discrete()[0]; }
AHardwareBuffer* camera = nullptr;

template <class Item>
const Item* find_in_chain(const void* chain, VkStructureType type) {
  const auto* item = static_cast<const VkBaseInStructure*>(chain);
  while (item != nullptr && item->sType != type) item = item->pNext;
  return reinterpret_cast<const Item*>(item);
}

void check_format(const void* chain, VkFormat format) {
  const auto* external =
      find_in_chain<VkExternalFormatANDROID>(chain, VK_STRUCTURE_TYPE_EXTERNAL_FORMAT_ANDROID);
  CHECK((external != nullptr ? external->externalFormat : 0) == camera->external_format);
  CHECK(format == (camera->external_format != 0 ? VK_FORMAT_UNDEFINED : camera->format));
}

VkResult describe(VkDevice /*device*/, const AHardwareBuffer* buffer,
                  VkAndroidHardwareBufferPropertiesANDROID* out) {
  out->allocationSize = buffer_bytes;
  out->memoryTypeBits = 1U << memory_type;
  auto& format = *static_cast<VkAndroidHardwareBufferFormatPropertiesANDROID*>(out->pNext);
  format.format = buffer->format;
  format.externalFormat = drivers_format;
  format.suggestedYcbcrModel = buffer->model;
  format.suggestedYcbcrRange = VK_SAMPLER_YCBCR_RANGE_ITU_NARROW;
  return VK_SUCCESS;
}

VkResult create_image(VkDevice device, const VkImageCreateInfo* asked, const VkAllocationCallbacks* host,
                      VkImage* out) {
  VkImageCreateInfo info = *asked;
  if (const auto* external = find_in_chain<VkExternalMemoryImageCreateInfo>(
          info.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO)) {
    CHECK(external->handleTypes == VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID);
    CHECK((info.usage == VK_IMAGE_USAGE_SAMPLED_BIT && info.tiling == VK_IMAGE_TILING_OPTIMAL));
    check_format(info.pNext, info.format);
    info.pNext = nullptr;
    info.format = real_format;
    info.usage |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  }
  return app().vulkan().vkCreateImage(device, &info, host, out);
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* asked, const VkAllocationCallbacks* host,
                  VkDeviceMemory* out) {
  const Vulkan& real = app().vulkan();
  const auto* imported = find_in_chain<VkImportAndroidHardwareBufferInfoANDROID>(
      asked->pNext, VK_STRUCTURE_TYPE_IMPORT_ANDROID_HARDWARE_BUFFER_INFO_ANDROID);
  if (imported == nullptr) return real.vkAllocateMemory(device, asked, host, out);
  CHECK((asked->allocationSize == buffer_bytes && asked->memoryTypeIndex == memory_type));
  const auto* dedicated = find_in_chain<VkMemoryDedicatedAllocateInfo>(
      asked->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  if (dedicated == nullptr) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  VkMemoryRequirements needs;
  real.vkGetImageMemoryRequirements(device, dedicated->image, &needs);
  const VkMemoryAllocateInfo info = {.sType = asked->sType, .allocationSize = needs.size};
  const VkResult result = real.vkAllocateMemory(device, &info, host, out);
  imported->buffer->imported = *out;
  return result;
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* host) {
  if (memory == camera->imported) camera->imported = VK_NULL_HANDLE;
  app().vulkan().vkFreeMemory(device, memory, host);
}

VkResult bind_and_fill(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  const Vulkan& real = app().vulkan();
  const VkResult result = real.vkBindImageMemory(device, image, memory, offset);
  if (memory != camera->imported) return result;
  app().run([&](VkCommandBuffer commands) {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    record_transition(real, commands, image, {by_copies, by_copies, VK_IMAGE_LAYOUT_UNDEFINED, layout});
    const VkClearColorValue colour = {{0.2F, 0.4F, 0.8F, 1}};
    VKC_FIND(app(), vkCmdClearColorImage)(commands, image, layout, &colour, 1, &whole_image);
  });
  return result;
}

VkResult create_conversion(VkDevice /*device*/, const VkSamplerYcbcrConversionCreateInfo* info,
                           const VkAllocationCallbacks* /*host*/, VkSamplerYcbcrConversion* out) {
  check_format(info->pNext, info->format);
  CHECK((info->ycbcrModel == camera->model && info->ycbcrRange == VK_SAMPLER_YCBCR_RANGE_ITU_NARROW));
  ++camera->conversions;
  *out = reinterpret_cast<VkSamplerYcbcrConversion>(camera);
  return VK_SUCCESS;
}

void destroy_conversion(VkDevice /*device*/, VkSamplerYcbcrConversion /*handle*/,
                        const VkAllocationCallbacks* /*host*/) {
  --camera->conversions;
}

/// The sampler and the view of an external format must both name the conversion.
template <class Info>
Info without_conversion(Info info) {
  CHECK((info.pNext != nullptr) == (camera->external_format != 0));
  info.pNext = nullptr;
  return info;
}

VkResult create_sampler(VkDevice device, const VkSamplerCreateInfo* asked, const VkAllocationCallbacks* host,
                        VkSampler* out) {
  const VkSamplerCreateInfo info = without_conversion(*asked);
  return app().vulkan().vkCreateSampler(device, &info, host, out);
}

VkResult create_view(VkDevice device, const VkImageViewCreateInfo* asked, const VkAllocationCallbacks* host,
                     VkImageView* out) {
  VkImageViewCreateInfo info = without_conversion(*asked);
  CHECK(info.format == (camera->external_format != 0 ? VK_FORMAT_UNDEFINED : camera->format));
  info.format = real_format;
  return app().vulkan().vkCreateImageView(device, &info, host, out);
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* out) {
  app().instance().vkGetPhysicalDeviceFeatures2(device, out);
  for (auto* item = static_cast<VkBaseOutStructure*>(out->pNext); item != nullptr; item = item->pNext) {
    if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SAMPLER_YCBCR_CONVERSION_FEATURES)
      reinterpret_cast<VkPhysicalDeviceSamplerYcbcrConversionFeatures*>(item)->samplerYcbcrConversion =
          VK_TRUE;
  }
}

void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* out) {
  app().instance().vkGetPhysicalDeviceMemoryProperties(device, out);
  while (out->memoryTypeCount <= memory_type) out->memoryTypes[out->memoryTypeCount++] = {};
}

VkResult list_extensions(VkPhysicalDevice /*device*/, const char* /*layer*/, std::uint32_t* count,
                         VkExtensionProperties* out) {
  *count = 2;
  if (out == nullptr) return VK_SUCCESS;
  out[0] = {VK_ANDROID_EXTERNAL_MEMORY_ANDROID_HARDWARE_BUFFER_EXTENSION_NAME};
  out[1] = {VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME};
  return VK_SUCCESS;
}

template <class Handle>
PFN_vkVoidFunction look_up(Handle handle, const char* name) {
  const auto any = [](auto function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::map<std::string_view, PFN_vkVoidFunction> stand_ins = {
      {"vkGetDeviceProcAddr", any(&look_up<VkDevice>)},
      {"vkGetPhysicalDeviceFeatures2", any(get_features)},
      {"vkGetPhysicalDeviceMemoryProperties", any(get_memory)},
      {"vkEnumerateDeviceExtensionProperties", any(list_extensions)},
      {"vkGetAndroidHardwareBufferPropertiesANDROID", any(describe)},
      {"vkCreateImage", any(create_image)},
      {"vkAllocateMemory", any(allocate)},
      {"vkFreeMemory", any(free_memory)},
      {"vkBindImageMemory", any(bind_and_fill)},
      {"vkCreateSamplerYcbcrConversion", any(create_conversion)},
      {"vkDestroySamplerYcbcrConversion", any(destroy_conversion)},
      {"vkCreateSampler", any(create_sampler)},
      {"vkCreateImageView", any(create_view)}};
  if (stand_ins.contains(name)) return stand_ins.at(name);
  if constexpr (std::is_same_v<Handle, VkDevice>)
    return app().instance().vkGetDeviceProcAddr(handle, name);
  else
    return app().instance().get(handle, name);
}

Device phone(AHardwareBuffer& buffer, bool converts = true) {
  camera = &buffer;
  VulkanDevice handles = app().handles();
  handles.get_instance_proc_addr = look_up<VkInstance>;
  handles.enabled = {.sampler_ycbcr_conversion = converts};
  return must(adopt_device(handles));
}

Floats pixels_in_a_model(const DeviceTensor& frame) {
  Builder builder;
  builder.output("pixels", cast(builder.image_input("frame"), f32));
  Session session = must(must(compile(builder)).create_session(frame.device()));
  must(session.set_input("frame", frame));
  must(session.run());
  return to_doubles(must(session.output("pixels")));
}

TEST_CASE("a hardware buffer's pixels reach a model, and it is let go with its last handle") {
  for (AHardwareBuffer buffer : {AHardwareBuffer{real_format, rgb, 0},
                                 {real_format, bt709, 0},
                                 {VK_FORMAT_UNDEFINED, bt709, drivers_format},
                                 {VK_FORMAT_UNDEFINED, rgb, drivers_format},
                                 {VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, bt709, drivers_format}}) {
    const Device device = phone(buffer);
    DeviceTensor frame = must(wrap_hardware_buffer(device, &buffer, 2, 1));
    CHECK(pixels_in_a_model(frame) == Floats{51, 102, 204, 255, 51, 102, 204, 255});
    CHECK(buffer.imported != VK_NULL_HANDLE);
    frame = {};
    must(device.wait());
    CHECK((buffer.imported == VK_NULL_HANDLE && buffer.conversions == 0));
  }
}

TEST_CASE("vkc wishes for the extensions of hardware buffers where the device has them") {
  const VulkanDevice& handles = app().handles();
  const auto wishes_for_them = [&](PFN_vkGetInstanceProcAddr get) {
    const VulkanWishes wishes = must(vulkan_wishes(get, handles.instance, handles.physical_device));
    return std::ranges::count_if(wishes.extensions, [](std::string_view name) {
      return name.ends_with("_hardware_buffer") || name.ends_with("_foreign");
    });
  };
  CHECK(wishes_for_them(look_up<VkInstance>) == 2);
  CHECK(wishes_for_them(handles.get_instance_proc_addr) == 0);
}

TEST_CASE("a hardware buffer that cannot be imported is refused with the reason") {
  AHardwareBuffer buffer = {VK_FORMAT_UNDEFINED, bt709, drivers_format};
  const auto refusal = [](const Device& device, AHardwareBuffer* given, std::uint32_t width) {
    return wrap_hardware_buffer(device, given, width, 2).status().message();
  };
  CHECK(refusal(app().device(), &buffer, 2).starts_with("a hardware buffer needs VK_ANDROID_"));
  CHECK(refusal(phone(buffer, false), &buffer, 2).starts_with("this hardware buffer needs samplerYcbcr"));
  CHECK(refusal(phone(buffer), nullptr, 2).ends_with("a null pointer"));
  CHECK(refusal(phone(buffer), &buffer, 0).starts_with("expected an image with sides of 1 to"));
  CHECK(buffer.imported == VK_NULL_HANDLE);
}

}  // namespace
}  // namespace vkc

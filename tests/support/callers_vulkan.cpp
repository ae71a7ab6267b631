#include "support/callers_vulkan.h"

#include <doctest/doctest.h>

#include <cstdlib>

#include "support/example.h"
#include "support/heap.h"

namespace vkc {
namespace {

thread_local Watch* watch = nullptr;

/// Counts the call, and gives the result that it is to have in place of the real one.
std::optional<VkResult> note_call(Watch& seen, std::string_view name) {
  if (name.starts_with("vkCreate") || name.starts_with("vkAllocate")) ++seen.vulkan_allocations;
  // Some drivers wait for an idle device before they give the result of a query.
  if (name == "vkWaitForFences" || name == "vkGetQueryPoolResults") ++seen.waits;
  if (name == "vkCmdCopyBuffer") ++seen.copies;
  if (name == "vkQueueSubmit") ++seen.submissions;
  if (seen.device_is_lost &&
      (name == "vkGetFenceStatus" || name == "vkWaitForFences" || name == "vkQueueSubmit"))
    return VK_ERROR_DEVICE_LOST;
  if (seen.gpu_is_stalled && name == "vkGetFenceStatus") return VK_NOT_READY;
  return std::nullopt;
}

template <int Number, class Function>
struct Spy;

template <int Number, class Return, class... Args>
struct Spy<Number, Return(VKAPI_PTR*)(Args...)> {
  static inline Return(VKAPI_PTR* real)(Args...) = nullptr;
  static inline std::string_view name;

  static Return VKAPI_CALL call(Args... args) {
    struct Pause {
      Watch* paused = std::exchange(watch, nullptr);
      ~Pause() { watch = paused; }
    } const pause;
    [[maybe_unused]] const auto result =
        pause.paused != nullptr ? note_call(*pause.paused, name) : std::nullopt;
    if constexpr (std::is_same_v<decltype(real), PFN_vkCmdPipelineBarrier>) {
      const VkImageMemoryBarrier* image = std::get<sizeof...(Args) - 1>(std::tuple(args...));
      if (pause.paused != nullptr && image != nullptr &&
          image->srcQueueFamilyIndex != image->dstQueueFamilyIndex)
        ++pause.paused->changes_of_owner;
      if (pause.paused != nullptr && std::get<1>(std::tuple(args...)) == VK_PIPELINE_STAGE_ALL_COMMANDS_BIT)
        ++pause.paused->full_barriers;
    }
    if constexpr (std::is_same_v<Return, VkResult>) {
      if (result) return *result;
    }
    return real(args...);
  }

  static PFN_vkVoidFunction in_place_of(PFN_vkVoidFunction function, std::string_view function_name) {
    real = reinterpret_cast<decltype(real)>(function);
    name = function_name;
    return function != nullptr ? reinterpret_cast<PFN_vkVoidFunction>(call) : nullptr;
  }
};

InstanceFunctions real_instance;

PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice device, const char* name) {
  const PFN_vkVoidFunction real = real_instance.vkGetDeviceProcAddr(device, name);
#define VKC_SPY_ON(function)               \
  if (std::string_view(name) == #function) \
    return Spy<__COUNTER__, PFN_##function>::in_place_of(real, #function);
  VKC_DEVICE_FUNCTIONS(VKC_SPY_ON)
  return real;
}

template <bool IsDiscrete>
void VKAPI_CALL get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  real_instance.vkGetPhysicalDeviceProperties(device, properties);
  properties->deviceType =
      IsDiscrete ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

template <bool IsDiscrete>
PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance instance, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_function);
  if (std::string_view(name) == "vkGetPhysicalDeviceProperties")
    return reinterpret_cast<PFN_vkVoidFunction>(get_properties<IsDiscrete>);
  return real_instance.get(instance, name);
}

void succeed(VkResult result) { must(check(result, "do as the test asks")); }

}  // namespace

Watch::Watch() { watch = this; }
Watch::~Watch() { watch = nullptr; }

CallersVulkan::CallersVulkan(const Options& options)
    : instance_(must(Instance::create([](std::string_view message) { FAIL_CHECK(std::string(message)); }))) {
  real_instance = instance_->functions();
  Adapter adapter = instance_->adapters().front();
  adapter.features =
      options.has_features
          ? must(vulkan_wishes(real_instance.get, real_instance.instance, adapter.handle)).features
          : VulkanFeatures();
  must(vulkan_.load(real_instance, must(instance_->create_device(adapter))));
  handles_ = {.get_instance_proc_addr =
                  options.is_discrete ? get_instance_function<true> : get_instance_function<false>,
              .instance = real_instance.instance,
              .physical_device = adapter.handle,
              .device = vulkan_.device,
              .queue_family = adapter.queue_family,
              .enabled = adapter.features};
  vulkan_.vkGetDeviceQueue(vulkan_.device, adapter.queue_family, 0, &handles_.queue);
  device_ = must(adopt_device(handles_));
}

CallersVulkan::~CallersVulkan() {
  device_.reset();
  kept_.clear();
  vulkan_.vkDestroyDevice(vulkan_.device, nullptr);
}

std::array<CallersVulkan*, 2> CallersVulkan::integrated_and_discrete() {
  static CallersVulkan integrated({.is_discrete = false});
  static CallersVulkan discrete({.is_discrete = true});
  return {&integrated, &discrete};
}

template <class Handle>
Handle CallersVulkan::keep(Result<Owned<Handle>> created) {
  const auto owned = std::make_shared<Owned<Handle>>(must(std::move(created)));
  kept_.push_back(owned);
  return **owned;
}

VkDeviceMemory CallersVulkan::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) {
  const VkPhysicalDeviceMemoryProperties& memory = instance_->adapters().front().memory;
  uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags)
    ++type;
  return keep(vulkan_.create(vulkan_.vkAllocateMemory, vulkan_.vkFreeMemory,
                             {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .allocationSize = needs.size,
                              .memoryTypeIndex = type},
                             "allocate"));
}

VulkanBuffer CallersVulkan::create_buffer(VkDeviceSize bytes, VkBufferUsageFlags usage) {
  VkBuffer buffer = keep(vulkan_.create(
      vulkan_.vkCreateBuffer, vulkan_.vkDestroyBuffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage}, "create a buffer"));
  VkMemoryRequirements needs;
  vulkan_.vkGetBufferMemoryRequirements(vulkan_.device, buffer, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  succeed(vulkan_.vkBindBufferMemory(vulkan_.device, buffer, memory, 0));
  succeed(vulkan_.vkMapMemory(vulkan_.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped_[buffer]));
  return {buffer, 0, bytes, usage};
}

std::span<std::byte> CallersVulkan::bytes_of(const VulkanBuffer& buffer) const {
  return {static_cast<std::byte*>(mapped_.at(buffer.buffer)) + buffer.offset, buffer.bytes};
}

VulkanImage CallersVulkan::create_image(VkFormat format, uint32_t width, uint32_t height) {
  VkImage image = keep(vulkan_.create(vulkan_.vkCreateImage, vulkan_.vkDestroyImage,
                                      {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                       .imageType = VK_IMAGE_TYPE_2D,
                                       .format = format,
                                       .extent = {width, height, 1},
                                       .mipLevels = 1,
                                       .arrayLayers = 1,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                                VK_IMAGE_USAGE_TRANSFER_DST_BIT},
                                      "create an image"));
  VkMemoryRequirements needs;
  vulkan_.vkGetImageMemoryRequirements(vulkan_.device, image, &needs);
  succeed(vulkan_.vkBindImageMemory(vulkan_.device, image, allocate(needs, 0), 0));
  return {image, format, width, height};
}

VkSemaphore CallersVulkan::create_semaphore() {
  return keep(vulkan_.create(VKC_FIND(*this, vkCreateSemaphore), VKC_FIND(*this, vkDestroySemaphore),
                             {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO}, "create a semaphore"));
}

void CallersVulkan::run(Recorder record, std::span<const VkSemaphore> wait,
                        std::span<const VkSemaphore> signal) const {
  const auto queue = must(Queue::create(vulkan_, handles_.queue, handles_.queue_family, {}));
  const VulkanSync sync = {.wait = wait, .signal = signal};
  const auto record_for_host = [&](VkCommandBuffer commands) {
    record(commands);
    record_barrier(vulkan_, commands, by_anything, by_host);
  };
  must(queue->wait(must(queue->submit(record_for_host, {}, &sync))));
}

}  // namespace vkc

// Out of line, or GCC takes malloc and free for a mismatch with new and delete.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (vkc::watch != nullptr) ++vkc::watch->heap_allocations;
  vkc::HeapListener* const listener = vkc::heap_listener;
  if (listener != nullptr && !listener->allows()) return nullptr;
  void* const memory = std::malloc(bytes + (bytes == 0 ? 1 : 0));
  if (listener != nullptr && memory != nullptr) listener->note_allocated(memory);
  return memory;
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (vkc::HeapListener* const listener = vkc::heap_listener) listener->note_freed(memory);
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  operator delete(memory);
}

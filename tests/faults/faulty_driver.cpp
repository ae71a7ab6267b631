#include "faults/faulty_driver.h"

#include <doctest/doctest.h>

#include <cstring>
#include <tuple>

namespace vkc {
namespace {

using Kind = Fault::Kind;

constexpr VkDeviceSize atom_bytes = 256;

struct Memory {
  VkDeviceSize bytes = 0;
  std::uint32_t type = 0;
  std::byte* device_side = nullptr;
  std::vector<std::byte> host_side = {};
};

struct DriverState {
  PFN_vkGetInstanceProcAddr below = nullptr;
  const CallersVulkan* app = nullptr;
  Loader loader = {};
  FaultyDriver::Quirks quirks = {};

  std::recursive_mutex mutex = {};
  int objects = 0;
  int failed_endless_waits = 0;
  std::map<VkDeviceMemory, Memory> memories = {};
  std::map<std::vector<std::uint32_t>, VkShaderModule> modules = {};
  std::map<VkShaderModule, VkPipeline> pipelines = {};
  VkSampler sampler = VK_NULL_HANDLE;
  std::vector<std::function<void()>> put_off = {};
};
std::unique_ptr<DriverState> the_driver;

/// One call, with its name as a type so that overloads can tell the calls apart.
template <size_t Size>
struct Name {
  constexpr Name(const char (&text)[Size]) {
    std::copy_n(text, Size, letters.begin());
  }  // NOLINT(*-c-arrays)
  constexpr std::string_view view() const { return {letters.data(), Size - 1}; }
  std::array<char, Size> letters = {};
};
template <Name name>
struct Call {};

// How the awkward driver behaves when no fault strikes.

template <Name name, class Real, class... Args>
auto behave(Call<name> /*call*/, Real real, Args... args) {
  constexpr std::string_view called = name.view();
  if constexpr (called == "vkDestroyShaderModule" || called == "vkDestroyPipeline" ||
                called == "vkDestroySampler") {
    return;
  } else if constexpr (called == "vkDestroyPipelineLayout" || called == "vkDestroyDescriptorSetLayout") {
    // A kept pipeline may have been built with it.
    the_driver->put_off.emplace_back([=] { real(args...); });
  } else {
    return real(args...);
  }
}

VkResult behave(Call<"vkGetFenceStatus"> /*call*/, PFN_vkGetFenceStatus /*real*/, VkDevice /*device*/,
                VkFence /*fence*/) {
  return VK_NOT_READY;
}

VkResult behave(Call<"vkCreateShaderModule"> /*call*/, PFN_vkCreateShaderModule real, VkDevice device,
                const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                VkShaderModule* module) {
  VkShaderModule& kept = the_driver->modules[{info->pCode, info->pCode + info->codeSize / 4}];
  const VkResult result = kept != VK_NULL_HANDLE ? VK_SUCCESS : real(device, info, allocator, &kept);
  *module = kept;
  return result;
}

VkResult behave(Call<"vkCreateComputePipelines"> /*call*/, PFN_vkCreateComputePipelines real, VkDevice device,
                VkPipelineCache cache, uint32_t count, const VkComputePipelineCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkPipeline* pipeline) {
  VkPipeline& kept = the_driver->pipelines[info->stage.module];
  const VkResult result =
      kept != VK_NULL_HANDLE ? VK_SUCCESS : real(device, cache, count, info, allocator, &kept);
  *pipeline = kept;
  return result;
}

/// A sampler is part of a pipeline, and the tests need only one kind.
VkResult behave(Call<"vkCreateSampler"> /*call*/, PFN_vkCreateSampler real, VkDevice device,
                const VkSamplerCreateInfo* info, const VkAllocationCallbacks* allocator, VkSampler* sampler) {
  VkSampler& kept = the_driver->sampler;
  const VkResult result = kept != VK_NULL_HANDLE ? VK_SUCCESS : real(device, info, allocator, &kept);
  *sampler = kept;
  return result;
}

void behave(Call<"vkGetPhysicalDeviceMemoryProperties"> /*call*/,
            PFN_vkGetPhysicalDeviceMemoryProperties real, VkPhysicalDevice device,
            VkPhysicalDeviceMemoryProperties* memory) {
  real(device, memory);
  for (VkMemoryType& type : memory->memoryTypes) type.propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  if (!the_driver->quirks.memory_types) return;
  memory->memoryTypeCount = 3;
  memory->memoryTypes[0] = memory->memoryTypes[1] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  memory->memoryTypes[2] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT};
}

void behave(Call<"vkGetBufferMemoryRequirements"> /*call*/, PFN_vkGetBufferMemoryRequirements real,
            VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
  real(device, buffer, needs);
  if (const auto& types = the_driver->quirks.memory_types) needs->memoryTypeBits = types->for_buffers;
}

void behave(Call<"vkGetImageMemoryRequirements"> /*call*/, PFN_vkGetImageMemoryRequirements real,
            VkDevice device, VkImage image, VkMemoryRequirements* needs) {
  real(device, image, needs);
  if (const auto& types = the_driver->quirks.memory_types) needs->memoryTypeBits = types->for_images;
}

VkResult behave(Call<"vkAllocateMemory"> /*call*/, PFN_vkAllocateMemory real, VkDevice device,
                const VkMemoryAllocateInfo* asked, const VkAllocationCallbacks* allocator,
                VkDeviceMemory* memory) {
  VkMemoryAllocateInfo info = *asked;
  if (the_driver->quirks.memory_types) info.memoryTypeIndex = 0;
  return real(device, &info, allocator, memory);
}

VkResult behave(Call<"vkBindImageMemory"> /*call*/, PFN_vkBindImageMemory real, VkDevice device,
                VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  if (const auto& types = the_driver->quirks.memory_types) {
    constexpr std::uint32_t of_the_device = 0b011;
    CHECK((1U << the_driver->memories.at(memory).type & types->for_images & of_the_device) != 0);
  }
  return real(device, image, memory, offset);
}

VkResult behave(Call<"vkEnumerateDeviceExtensionProperties"> /*call*/,
                PFN_vkEnumerateDeviceExtensionProperties real, VkPhysicalDevice device, const char* layer,
                uint32_t* count, VkExtensionProperties* extensions) {
  const VkResult result = real(device, layer, count, extensions);
  if (the_driver->quirks.is_portability_subset && extensions != nullptr)
    extensions[0] = {"VK_KHR_portability_subset", 1};
  return result;
}

VkResult behave(Call<"vkMapMemory"> /*call*/, PFN_vkMapMemory real, VkDevice device, VkDeviceMemory handle,
                VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
  CHECK((offset == 0 && size == VK_WHOLE_SIZE));
  const VkResult result = real(device, handle, offset, size, flags, data);
  Memory& memory = the_driver->memories.at(handle);
  memory.device_side = static_cast<std::byte*>(*data);
  memory.host_side.assign(memory.bytes, std::byte{0x5a});
  *data = memory.host_side.data();
  return result;
}

VkResult carry(std::span<const VkMappedMemoryRange> ranges, bool to_device) {
  if (to_device ? the_driver->quirks.ignores_flushes : the_driver->quirks.ignores_invalidations)
    return VK_SUCCESS;
  for (const VkMappedMemoryRange& range : ranges) {
    Memory& memory = the_driver->memories.at(range.memory);
    if (the_driver->quirks.does_no_work) {
      std::memset(memory.host_side.data(), 0x5a, memory.bytes);
      continue;
    }
    const VkDeviceSize end = range.size == VK_WHOLE_SIZE ? memory.bytes : range.offset + range.size;
    const bool is_valid = range.offset % atom_bytes == 0 && range.offset < end &&
                          (end == memory.bytes || (end < memory.bytes && end % atom_bytes == 0));
    CHECK(is_valid);
    std::byte* const host = &memory.host_side[range.offset];
    std::byte* const device = memory.device_side + range.offset;
    if (is_valid) std::memcpy(to_device ? device : host, to_device ? host : device, end - range.offset);
  }
  return VK_SUCCESS;
}

VkResult behave(Call<"vkFlushMappedMemoryRanges"> /*call*/, PFN_vkFlushMappedMemoryRanges /*real*/,
                VkDevice /*device*/, uint32_t count, const VkMappedMemoryRange* ranges) {
  return carry({ranges, count}, true);
}

VkResult behave(Call<"vkInvalidateMappedMemoryRanges"> /*call*/, PFN_vkInvalidateMappedMemoryRanges /*real*/,
                VkDevice /*device*/, uint32_t count, const VkMappedMemoryRange* ranges) {
  return carry({ranges, count}, false);
}

// Faults.

/// Work on a lost device is over once a call says so, and the validation layer has to see that.
template <Name name, class Real, class... Args>
std::optional<VkResult> lose(Real real, Args... args) {
  constexpr std::string_view called = name.view();
  if constexpr (called == "vkGetFenceStatus") {
    // After the first time it is slow to admit it.
    if (has_struck() || !strikes(Kind::loss)) return std::nullopt;
    const auto [device, fence] = std::tuple(args...);
    the_driver->app->vulkan().vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX);
    return VK_ERROR_DEVICE_LOST;
  } else if constexpr (called == "vkQueueSubmit" || called == "vkWaitForFences") {
    if (!strikes(Kind::loss)) return std::nullopt;
    real(args...);
    return VK_ERROR_DEVICE_LOST;
  } else {
    return called == "vkCreateDevice" && strikes(Kind::loss) ? std::optional(VK_ERROR_DEVICE_LOST)
                                                             : std::nullopt;
  }
}

template <Name name, class Real, class... Args>
std::optional<VkResult> fail(Real real, Args... args) {
  constexpr std::string_view called = name.view();
  [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple(args...));
  if constexpr (called == "vkWaitForFences") {
    if (last != UINT64_MAX && strikes(Kind::timeout)) return VK_TIMEOUT;
    // A destructor has to ask until it gets an answer.
    if (last == UINT64_MAX && ++the_driver->failed_endless_waits % 2 == 0) return lose<name>(real, args...);
  }
  if (called == "vkCreateComputePipelines" && strikes(Kind::pipeline)) return VK_ERROR_UNKNOWN;
  if (!strikes(Kind::driver_memory)) return lose<name>(real, args...);
  // What a call that fails leaves in place of a handle is undefined.
  if constexpr (called.starts_with("vkCreate") && called != "vkCreateComputePipelines")
    std::memset(last, 0x5a, sizeof(std::uint64_t));
  if (called == "vkEndCommandBuffer") real(args...);
  if (called == "vkAllocateDescriptorSets") return VK_ERROR_OUT_OF_POOL_MEMORY;
  if (called == "vkMapMemory") return VK_ERROR_MEMORY_MAP_FAILED;
  return called.starts_with("vkEnumerate") ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

/// After a call that succeeded.
template <Name name, class... Args>
void count_objects(Args... args) {
  constexpr std::string_view called = name.view();
  if (called.starts_with("vkCreate") || called == "vkAllocateMemory") ++the_driver->objects;
  if (called.starts_with("vkDestroy") || called == "vkFreeMemory") --the_driver->objects;
  [[maybe_unused]] const std::tuple all(args...);
  if constexpr (called == "vkAllocateMemory")
    the_driver->memories[*std::get<3>(all)] = {std::get<1>(all)->allocationSize,
                                               std::get<1>(all)->memoryTypeIndex};
  if constexpr (called == "vkFreeMemory") the_driver->memories.erase(std::get<1>(all));
}

template <Name name, class Function>
struct Stand;

template <Name name, class Return, class... Args>
struct Stand<name, Return(VKAPI_PTR*)(Args...)> {
  static inline Return(VKAPI_PTR* real)(Args...) = nullptr;

  static Return VKAPI_CALL call(Args... args) {
    constexpr std::string_view called = name.view();
    constexpr bool is_work = called.starts_with("vkCmd") || called.ends_with("CommandBuffer") ||
                             called.ends_with("Fences") || called == "vkQueueSubmit";
    if (is_work && the_driver->quirks.does_no_work) return Return();
    const Unwatched unwatched;
    const std::lock_guard lock(the_driver->mutex);
    const auto pass_on = [&] {
      return the_driver->app != nullptr ? behave(Call<name>(), real, args...) : real(args...);
    };
    if constexpr (std::is_void_v<Return>) {
      pass_on();
      count_objects<name>(args...);
    } else {
      if (const std::optional<VkResult> failure = fail<name>(real, args...)) return *failure;
      const VkResult result = pass_on();
      if (result == VK_SUCCESS) count_objects<name>(args...);
      return result;
    }
  }

  static PFN_vkVoidFunction in_for(PFN_vkVoidFunction function) {
    real = reinterpret_cast<decltype(real)>(function);
    return function != nullptr ? reinterpret_cast<PFN_vkVoidFunction>(call) : nullptr;
  }
};

#define VKC_STAND_IN(function) \
  if (std::string_view(name) == #function) return Stand<#function, PFN_##function>::in_for(real);

PFN_vkGetDeviceProcAddr real_device_lookup = nullptr;

PFN_vkVoidFunction VKAPI_CALL find_for_device(VkDevice device, const char* name) {
  const Unwatched unwatched;
  const PFN_vkVoidFunction real = real_device_lookup(device, name);
  VKC_DEVICE_FUNCTIONS(VKC_STAND_IN)
  return real;
}

PFN_vkVoidFunction VKAPI_CALL find_for_instance(VkInstance instance, const char* name) {
  const Unwatched unwatched;
  const PFN_vkVoidFunction real = the_driver->below(instance, name);
  if (std::string_view(name) == "vkGetDeviceProcAddr") {
    real_device_lookup = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(find_for_device);
  }
  // clang-format off
  VKC_STAND_IN(vkCreateInstance) VKC_STAND_IN(vkDestroyInstance) VKC_STAND_IN(vkCreateDevice)
  VKC_STAND_IN(vkEnumerateInstanceExtensionProperties) VKC_STAND_IN(vkEnumeratePhysicalDevices)
  VKC_STAND_IN(vkEnumerateDeviceExtensionProperties) VKC_STAND_IN(vkEnumerateDeviceLayerProperties)
  VKC_STAND_IN(vkGetPhysicalDeviceMemoryProperties) VKC_STAND_IN(vkGetPhysicalDeviceProperties)
  VKC_STAND_IN(vkGetPhysicalDeviceProperties2) VKC_STAND_IN(vkGetPhysicalDeviceFeatures2)
  VKC_STAND_IN(vkGetPhysicalDeviceFormatProperties) VKC_STAND_IN(vkGetPhysicalDeviceQueueFamilyProperties)
      // clang-format on
      return real;
}

}  // namespace

FaultyDriver::FaultyDriver() {
  the_driver = std::make_unique<DriverState>();
  the_driver->loader = Loader::open();
  the_driver->below = the_driver->loader.get;
  REQUIRE((the_driver->below != nullptr));
}

FaultyDriver::FaultyDriver(const CallersVulkan& app) {
  the_driver = std::make_unique<DriverState>();
  the_driver->app = &app;
  the_driver->below = app.handles().get_instance_proc_addr;
}

FaultyDriver::~FaultyDriver() {
  arm({});
  if (the_driver->app != nullptr) {
    const Vulkan& vulkan = the_driver->app->vulkan();
    for (const auto& [module, pipeline] : the_driver->pipelines)
      vulkan.vkDestroyPipeline(vulkan.device, pipeline, nullptr);
    for (const auto& [code, module] : the_driver->modules)
      vulkan.vkDestroyShaderModule(vulkan.device, module, nullptr);
    for (const std::function<void()>& destroy : the_driver->put_off) destroy();
    vulkan.vkDestroySampler(vulkan.device, the_driver->sampler, nullptr);
  }
  the_driver.reset();
}

Result<Device> FaultyDriver::open(const DeviceOptions& options) {
  return without_exceptions([&] { return GpuContext::open(options, {nullptr, find_for_instance}); });
}

VulkanDevice FaultyDriver::handles() {
  VulkanDevice handles = the_driver->app->handles();
  handles.get_instance_proc_addr = find_for_instance;
  handles.timeout = std::chrono::hours(1);
  return handles;
}

int FaultyDriver::live_objects() { return the_driver->objects; }

VkDeviceSize FaultyDriver::live_bytes() {
  VkDeviceSize bytes = 0;
  for (const auto& [handle, memory] : the_driver->memories) bytes += memory.bytes;
  return bytes;
}

FaultyDriver::Quirks& FaultyDriver::quirks() { return the_driver->quirks; }

}  // namespace vkc

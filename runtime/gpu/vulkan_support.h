// Vulkan results as a Status, and Vulkan handles with owners.
#pragma once

#include <concepts>
#include <span>
#include <utility>
#include <vector>

#include "core/errors.h"
#include "gpu/loader.h"

namespace vkc {

/// `action` completes "Vulkan could not ...".
Status check(VkResult result, std::string_view action);

/// Calls one of the functions that give a count and then the items, each of which starts as `blank`. For a
/// function that can fail, they come in a Result.
template <class Item, class Function, class... Args>
auto enumerate(const Item& blank, Function function, Args... args) {
  std::uint32_t count = 0;
  std::vector<Item> items;
  if constexpr (std::is_void_v<decltype(function(args..., &count, nullptr))>) {
    function(args..., &count, nullptr);
    items.assign(count, blank);
    function(args..., &count, items.data());
    return items;
  } else {
    // The list may grow between the two calls.
    VkResult result = VK_INCOMPLETE;
    while (result == VK_INCOMPLETE && (result = function(args..., &count, nullptr)) == VK_SUCCESS) {
      items.assign(count, blank);
      if (count > 0) result = function(args..., &count, items.data());
    }
    if (result != VK_SUCCESS) return Result<std::vector<Item>>(check(result, "list what it has"));
    items.resize(count);
    return Result(std::move(items));
  }
}

/// A handle that is destroyed with the function that its device gave for it.
template <class Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { swap(other); }
  Owned& operator=(Owned&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  Handle operator*() const { return handle_; }
  const Handle* address() const { return &handle_; }

 private:
  void swap(Owned& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
  }

  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

/// A device and its functions.
struct Vulkan : DeviceFunctions {
  template <class Handle, class Info>
  Result<Owned<Handle>> create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                         Handle*),
                               typename Owned<Handle>::Destroy destroy,
                               const std::type_identity_t<Info>& info, std::string_view action) const {
    Handle handle = VK_NULL_HANDLE;
    VKC_TRY(check(make(device, &info, nullptr, &handle), action));
    return Owned<Handle>(device, handle, destroy);
  }
};

/// Records commands. It refers to a callable without owning it, and so never allocates.
class Recorder {
 public:
  Recorder() = default;
  template <std::invocable<VkCommandBuffer> Function>
  Recorder(const Function& function)
      : function_(&function),
        call_([](const void* f, VkCommandBuffer commands) { (*static_cast<const Function*>(f))(commands); }) {
  }

  explicit operator bool() const { return call_ != nullptr; }
  void operator()(VkCommandBuffer commands) const { call_(function_, commands); }

 private:
  const void* function_ = nullptr;
  void (*call_)(const void*, VkCommandBuffer) = nullptr;
};

Result<Owned<VkCommandPool>> create_command_pool(const Vulkan& vulkan, std::uint32_t family,
                                                 VkCommandPoolCreateFlags flags);
Result<VkCommandBuffer> allocate_commands(const Vulkan& vulkan, VkCommandPool pool);
/// Begins, records and ends.
Status record_commands(const Vulkan& vulkan, VkCommandBuffer commands, VkCommandBufferUsageFlags flags,
                       Recorder record);

struct KernelLayout {
  static Result<KernelLayout> create(const Vulkan& vulkan,
                                     std::span<const VkDescriptorSetLayoutBinding> bindings,
                                     std::uint32_t push_bytes);

  Owned<VkDescriptorSetLayout> set;
  Owned<VkPipelineLayout> pipeline;
};

/// It can be dispatched from any base.
Result<Owned<VkPipeline>> create_compute_pipeline(const Vulkan& vulkan, std::span<const std::uint32_t> spirv,
                                                  VkPipelineLayout layout, std::string_view name,
                                                  VkPipelineCache cache = VK_NULL_HANDLE);

/// With room for `sets` sets, and a descriptor for each item of `types`.
Result<Owned<VkDescriptorPool>> create_descriptor_pool(const Vulkan& vulkan, std::size_t sets,
                                                       std::span<const VkDescriptorType> types);
Result<VkDescriptorSet> allocate_descriptors(const Vulkan& vulkan, VkDescriptorPool pool,
                                             VkDescriptorSetLayout layout);

}  // namespace vkc

// The Vulkan instance and device that vkc makes when the caller has none.
#pragma once

#include <mutex>

#include "gpu/adapter.h"

namespace vkc {

class Instance {
 public:
  using MessageHandler = std::function<void(std::string_view)>;

  /// Fails when there is no usable device. A handler turns validation on.
  static Result<std::unique_ptr<Instance>> create(MessageHandler on_validation_message,
                                                  std::vector<const char*> extensions = {},
                                                  Loader loader = Loader::open());
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  const std::vector<Adapter>& adapters() const { return adapters_; }
  /// By its position, or else the most capable.
  Result<Adapter> choose_adapter(std::optional<std::size_t> index) const;
  const InstanceFunctions& functions() const { return vulkan_; }
  /// With one compute queue and the adapter's features. The caller destroys it.
  Result<VkDevice> create_device(const Adapter& adapter) const;

 private:
  Instance(MessageHandler handler, Loader loader)
      : on_message_(std::move(handler)), loader_(std::move(loader)) {}
  Status open(std::vector<const char*> extensions);
  Status create_handle(std::vector<const char*> extensions);
  Status find_adapters();
  Status watch_validation();
  static VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                        VkDebugUtilsMessageTypeFlagsEXT type,
                                                        const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                        void* instance);

  MessageHandler on_message_;
  std::mutex messaging_;
  Loader loader_;
  VkInstance handle_ = VK_NULL_HANDLE;
  InstanceFunctions vulkan_;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<Adapter> adapters_;
};

}  // namespace vkc

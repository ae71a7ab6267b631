// The Vulkan instance and device that vkc makes when the caller has none.
#pragma once

#include "gpu/adapter.h"

namespace vkc {

class Instance {
 public:
  using MessageHandler = std::function<void(std::string_view)>;

  /// Fails when there is no usable device. A handler turns validation on.
  static Result<std::unique_ptr<Instance>> create(MessageHandler on_validation_message,
                                                  std::vector<const char*> extensions = {});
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
  explicit Instance(MessageHandler handler) : on_message_(std::move(handler)) {}
  Status open(std::vector<const char*> extensions);
  Status create_handle(std::vector<const char*> extensions);
  Status watch_validation();

  MessageHandler on_message_;
  Loader loader_ = Loader::open();
  VkInstance handle_ = VK_NULL_HANDLE;
  InstanceFunctions vulkan_;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<Adapter> adapters_;
};

}  // namespace vkc

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/status.h"

#pragma GCC visibility push(default)
namespace vkc {

struct DeviceInfo {
  std::string name;
  std::string driver;          ///< Its name and version.
  std::string vulkan_version;  ///< For example "1.3.230".
  std::string kind;            ///< "discrete", "integrated", "virtual", "software" or "other".
};

struct DeviceOptions {
  /// A position in Device::list(). Default: a discrete GPU, else an integrated one, else any.
  std::optional<std::size_t> index = {};
  /// Setting this turns on the Khronos validation layer, with synchronisation validation, and receives
  /// each of its warnings and errors, one at a time but on any thread. Creating the device fails if the
  /// layer is not installed.
  std::function<void(std::string_view)> on_validation_message = {};
  /// The longest that one wait for the GPU may take before it gives StatusCode::timed_out. Default: no limit.
  std::optional<std::chrono::milliseconds> timeout = {};
  /// Keeps to the limits and features that every Vulkan 1.1 phone has, and checks each plan against them.
  bool floor = false;
};

/// How many tensors and images have crossed between host and GPU. A model's weights and default values do
/// not count.
struct Transfers {
  std::uint64_t uploads = 0;
  std::uint64_t readbacks = 0;
};

/// A Vulkan 1.1 device and its compute queue. Copies share it, and all that is made on it keeps it alive. Any
/// threads may use it at once.
class Device {
 public:
  /// The usable devices. Fails, saying what to install, when there is none.
  static Result<std::vector<DeviceInfo>> list();
  static Result<Device> create(const DeviceOptions& options = {});

  const DeviceInfo& info() const;
  /// Since the device was made.
  Transfers transfers() const;

  /// Calls the callbacks of finished readbacks, on this thread, and frees memory that finished work no
  /// longer needs. Never blocks.
  void poll() const;
  /// Waits for all that vkc has submitted, and then polls.
  Status wait() const;

 private:
  friend class GpuContext;
  explicit Device(std::shared_ptr<class GpuContext> context) : context_(std::move(context)) {}

  std::shared_ptr<GpuContext> context_;
};

}  // namespace vkc
#pragma GCC visibility pop

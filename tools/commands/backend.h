// Where a command runs its models.
#pragma once

#include <optional>
#include <string>

#include "commands/options.h"
#include "plan/device_traits.h"
#include "plan/plan.h"
#include "vkc/model.h"
#include "vkc/pace.h"

namespace vkc::cli {

struct BackendOptions {
  std::string backend = "vulkan";
  std::string precision = "fp32";
  std::optional<std::size_t> device;
  bool validate = false;
  bool floor = false;
  std::string cache;  ///< A device cache file, or empty.
  std::optional<Pace> pace;
};

/// --device, --validate, --floor and --cache.
void add_device(Command& command, BackendOptions& options);
void add_precision(Command& command, BackendOptions& options);
/// Those and --backend.
void add_backend(Command& command, BackendOptions& options);
/// --chunks, --budget-ms and --layers.
void add_pace(Command& command, BackendOptions& options);

/// Opens its device once, when it is first needed.
class Backend {
 public:
  explicit Backend(BackendOptions options) : options_(std::move(options)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  /// Validation messages are printed, and counted here.
  DeviceOptions device_options();
  Status open();
  /// On a device that was made elsewhere.
  Status open(Device device);
  /// At the pace of the options, if they have one.
  Result<Session> create_session(const Model& model) { return create_session(model, options_.pace); }
  Result<Session> create_session(const Model& model, std::optional<Pace> pace);
  const BackendOptions& options() const { return options_; }
  SessionOptions session_options() const;
  /// Needs open().
  DeviceInfo info() const;
  /// These need open(), on Vulkan.
  const Device& device() const { return *device_; }  // NOLINT(bugprone-unchecked-optional-access)
  DeviceTraits traits() const;

  std::size_t validation_messages() const { return validation_messages_; }
  /// Saves the cache. Destroys the device, so that the validation layer can report leaks, and fails if it
  /// reported anything.
  Status close();

 private:
  BackendOptions options_;
  std::size_t validation_messages_ = 0;
  std::optional<Device> device_;
};

/// The plan of a prepared session; null on the CPU reference.
const Plan* plan_of(const Session& session);

}  // namespace vkc::cli

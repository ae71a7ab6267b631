#include "commands/backend.h"

#include "core/errors.h"
#include "gpu/context.h"
#include "session/engine.h"

namespace vkc::cli {

void add_device(Command& command, BackendOptions& options) {
  command.add("--device", "N", "A number from `vkc devices`; default: the most capable",
              count_into(options.device, 0));
  command.add_switch("--validate", "Use the Vulkan validation layer, and fail on any message",
                     options.validate);
}

void add_backend(Command& command, BackendOptions& options) {
  command.add("--backend", "vulkan|cpu", "Default: vulkan", choice_into(options.backend, {"vulkan", "cpu"}));
  command.add("--precision", "fp32|fp16|auto", "auto is fp32, the default; fp16 is refused",
              choice_into(options.precision, {"fp32", "fp16", "auto"}));
  add_device(command, options);
}

Status Backend::open() {
  if (options_.backend == "cpu" && options_.precision == "fp16")
    return unsupported("the CPU reference computes in fp32; drop --precision fp16, or use --backend vulkan");
  if (options_.backend == "cpu" || device_) return {};
  DeviceOptions options = {.index = options_.device};
  if (options_.validate) {
    options.on_validation_message = [this](std::string_view message) {
      ++validation_messages_;
      fmt::print(stderr, "validation: {}\n", message);
    };
  }
  VKC_ASSIGN(device_, Device::create(options));
  return {};
}

Result<Session> Backend::create_session(const Model& model) {
  VKC_TRY(open());
  const Precision precision = options_.precision == "fp16"   ? Precision::fp16
                              : options_.precision == "auto" ? Precision::automatic
                                                             : Precision::fp32;
  return device_ ? model.create_session(*device_, {.precision = precision}) : model.create_cpu_session();
}

DeviceInfo Backend::info() const {
  return device_ ? device_->info() : DeviceInfo{.name = "CPU reference", .driver = "no driver"};
}

DeviceTraits Backend::traits() const {
  return device_ ? GpuContext::of(*device_)->adapter().traits : DeviceTraits();
}

Status Backend::close() {
  device_.reset();
  if (validation_messages_ == 0) return {};
  return failure(StatusCode::internal, "expected no validation message, found {}; please report them",
                 validation_messages_);
}

const Plan* plan_of(const Session& session) { return SessionAccess::engine(session).plan(); }

}  // namespace vkc::cli

#include "commands/backend.h"

#include "blob/blob.h"
#include "commands/paced.h"
#include "core/errors.h"
#include "core/file_kinds.h"
#include "core/files.h"
#include "formats/text_file.h"
#include "gpu/context.h"
#include "session/engine.h"
#include "tuning/cache_file.h"
#include "vkc/tune.h"

namespace vkc::cli {
namespace {

/// Damage can leave any bytes in a cache, so only a format that vkc knows counts, or text under another name.
bool is_another_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
  if (starts_like_cache(bytes)) return false;
  if (is_blob(bytes) || looks_like_onnx(bytes) || recognise_file(bytes)) return true;
  return path.filename().string().find("cache") == std::string::npos &&
         as_text(bytes).find('\0') == std::string::npos;
}

}  // namespace

void add_device(Command& command, BackendOptions& options) {
  command.add("--device", "N", "A number from `vkc devices`; default: the most capable",
              count_into(options.device, 0));
  command.add_switch("--validate", "Use the Vulkan validation layer, and fail on any message",
                     options.validate);
  command.add_switch("--floor", "Keep to the limits and features that every Vulkan 1.1 phone has",
                     options.floor);
  command.add("--cache", "FILE", "Read and update the device's built pipelines and tuning results",
              text_into(options.cache));
}

void add_precision(Command& command, BackendOptions& options) {
  command.add("--precision", "fp32|fp16|auto",
              "auto is fp16 where that is faster. Default: " + options.precision,
              choice_into(options.precision, {"fp32", "fp16", "auto"}));
}

void add_backend(Command& command, BackendOptions& options) {
  command.add("--backend", "vulkan|cpu", "Default: vulkan", choice_into(options.backend, {"vulkan", "cpu"}));
  add_precision(command, options);
  add_device(command, options);
}

void add_pace(Command& command, BackendOptions& options) {
  command.add("--chunks", "N", "Run in this many chunks of equal time",
              count_to([&options](int count) { options.pace = Pace::frames_per_result(count); }, 1));
  command
      .add("--budget-ms", "T", "Run in chunks of at most this GPU time",
           number_to([&options](double ms) { options.pace = Milliseconds(ms); }, 0.001, {}))
      .excludes = {"--chunks"};
  command
      .add("--layers", "N", "Run in chunks of this many dispatches",
           count_to([&options](int count) { options.pace = Pace::layers_per_frame(count); }, 1))
      .excludes = {"--chunks", "--budget-ms"};
}

DeviceOptions Backend::device_options() {
  DeviceOptions options = {.index = options_.device, .floor = options_.floor};
  if (options_.validate) {
    options.on_validation_message = [this](std::string_view message) {
      ++validation_messages_;
      fmt::print(stderr, "validation: {}\n", message);
    };
  }
  return options;
}

Status Backend::open() {
  if (options_.backend == "cpu" && options_.precision == "fp16")
    return unsupported("the CPU reference computes in fp32; drop --precision fp16, or use --backend vulkan");
  if (options_.backend == "cpu" || device_) return {};
  VKC_ASSIGN(Device device, Device::create(device_options()));
  return open(std::move(device));
}

Status Backend::open(Device device) {
  device_ = std::move(device);
  if (options_.cache.empty()) return {};
  // The file is about to be replaced, and a slip of the hand may have named the model.
  if (const Result<FileBytes> file = read_file(options_.cache);
      file && is_another_file(options_.cache, file->bytes))
    return invalid("{}: expected a device cache, found another file; delete it or name a new one",
                   display(options_.cache));
  return load_cache(*device_, options_.cache).status();
}

Result<Session> Backend::create_session(const Model& model, std::optional<Pace> pace) {
  VKC_TRY(open());
  if (!device_ && pace) return unsupported("the CPU reference does not run in chunks; use --backend vulkan");
  if (!device_) return model.create_cpu_session();
  if (pace) return PacedEngine::create_session(model, *device_, session_options(), *pace);
  return model.create_session(*device_, session_options());
}

SessionOptions Backend::session_options() const {
  return {.precision = options_.precision == "fp16"   ? Precision::fp16
                       : options_.precision == "auto" ? Precision::automatic
                                                      : Precision::fp32};
}

DeviceInfo Backend::info() const {
  return device_ ? device_->info() : DeviceInfo{.name = "CPU reference", .driver = "no driver"};
}

DeviceTraits Backend::traits() const {
  return device_ ? GpuContext::of(*device_)->adapter().traits : DeviceTraits();
}

Status Backend::close() {
  if (device_ && !options_.cache.empty()) VKC_TRY(save_cache(*device_, options_.cache));
  device_.reset();
  if (validation_messages_ == 0) return {};
  return failure(StatusCode::internal, "expected no validation message, found {}; please report them",
                 validation_messages_);
}

const Plan* plan_of(const Session& session) { return SessionAccess::engine(session).plan(); }

}  // namespace vkc::cli

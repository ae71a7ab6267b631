// Starting faster and running faster on one device: its cache file, and tuning.
#pragma once

#include <chrono>
#include <filesystem>

#include "vkc/model.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Reads the pipelines and tuning results that save_cache() wrote; call it before making sessions. Gives
/// false, and changes nothing, if the file is missing or damaged, or is from another device, driver or
/// version of vkc.
Result<bool> load_cache(const Device& device, const std::filesystem::path& path);
/// Writes what the device has built and tuned so far. A failure leaves an existing file as it was.
Status save_cache(const Device& device, const std::filesystem::path& path);

struct TuneOptions {
  SessionOptions session;
  /// No further variant is started once this would be passed. The most promising come first.
  std::chrono::milliseconds time_limit = std::chrono::seconds(30);
};

struct TuneReport {
  int variants = 0;  ///< Of which `tried` were, and `rejected` of those failed or gave a wrong result.
  int tried = 0;
  int rejected = 0;
  int layers_changed = 0;
  double before_ms = 0;  ///< A whole run, timed in turns with `after_ms`.
  double after_ms = 0;
};

/// Runs the model on `inputs` with other kernels and tiles, checks each result, and keeps the fastest choice
/// for each layer in the device, for later sessions and for save_cache(). `inputs` are in the model's order,
/// and are best a real sample. The GPU should be idle otherwise.
Result<TuneReport> tune(const Model& model, const Device& device, std::span<const Tensor> inputs,
                        const TuneOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

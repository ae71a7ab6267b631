#pragma once

#include <filesystem>

#include "vkc/status.h"

namespace vkc {

/// A file that is written beside its target and then renamed, so that a failure leaves the target as it was.
/// Failures start with the target's path.
class PendingFile {
 public:
  static Result<PendingFile> create(const std::filesystem::path& target);
  PendingFile(PendingFile&& other) noexcept;
  /// Removes what was not committed.
  ~PendingFile();

  /// Where to write.
  const std::filesystem::path& path() const { return partial_.empty() ? named_ : partial_; }
  Status commit();

 private:
  explicit PendingFile(std::filesystem::path named) : named_(std::move(named)) {}

  std::filesystem::path named_, resolved_, partial_;
};

}  // namespace vkc

// Whole files in and out. Failures start with the path.
#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "vkc/status.h"

namespace vkc {

struct FileBytes {
  std::span<const std::byte> bytes;  ///< Aligned for any element type.
  std::shared_ptr<const void> owner;
};

Result<FileBytes> read_file(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that a failure leaves an existing file as it was.
Status write_file(const std::filesystem::path& path, std::span<const std::byte> bytes);

/// The path as it may be printed.
std::string display(const std::filesystem::path& path);

}  // namespace vkc

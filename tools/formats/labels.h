// Files that name a model's classes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "vkc/status.h"

namespace vkc::cli {

using Labels = std::map<std::int64_t, std::string>;

/// One name a line from class 0, or "index name" on every line but an optional heading. The index may also
/// be followed by a comma, semicolon, colon or tab.
Result<Labels> parse_labels(std::string_view text);
Result<Labels> read_labels(const std::filesystem::path& path);

}  // namespace vkc::cli

// Text files as editors and spreadsheets save them.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/status.h"

namespace vkc::cli {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// UTF-8 without a byte-order mark, from UTF-8, UTF-16 or Latin-1.
Result<std::string> decode_text(std::string_view bytes);
Result<std::string> read_text_file(const std::filesystem::path& path);

/// `ending`, such as a file's extension, is in lower case.
bool ends_in_any_case(std::string_view text, std::string_view ending);

std::string_view trimmed(std::string_view text);
/// The trimmed parts between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The whole of `text` as a number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_finite(std::string_view text);

}  // namespace vkc::cli

// The little JSON that the commands read and write, behind a header that is cheap to compile.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "vkc/status.h"

namespace vkc::cli {

/// A file that holds one object whose members are all numbers.
Result<std::map<std::string, double>> read_json_numbers(const std::filesystem::path& path);

/// The members of an object that are numbers or strings.
using JsonRecord = std::map<std::string, std::variant<double, std::string>>;
struct JsonTable {
  JsonRecord members;
  std::vector<JsonRecord> rows;
};
/// A file that holds one object. The rows are the objects in its list `list_key`, if it has that.
Result<JsonTable> read_json_table(const std::filesystem::path& path, const std::string& list_key);

/// One value of a document, placed by a JSON pointer such as "/latency_ms/min" or "/profile/0/ms".
struct JsonEntry {
  std::string pointer;
  std::variant<std::int64_t, double, std::string, std::vector<std::string>> value;
};

std::string to_json(const std::vector<JsonEntry>& entries);

}  // namespace vkc::cli

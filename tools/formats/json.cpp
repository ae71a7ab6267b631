#include "formats/json.h"

#include <nlohmann/json.hpp>

#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/text_file.h"

namespace vkc::cli {

using Json = nlohmann::ordered_json;

namespace {

Result<Json> read_object(const std::filesystem::path& path) {
  VKC_ASSIGN(const std::string text, read_text_file(path));
  Json document;
  try {
    document = Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    return invalid("{}: expected JSON: {}", display(path), printable(reason.substr(reason.find(' ') + 1)));
  }
  if (!document.is_object()) {
    return invalid("{}: expected a JSON object, found {}", display(path), document.type_name());
  }
  return document;
}

JsonRecord record_of(const Json& object) {
  JsonRecord record;
  for (const auto& member : object.items()) {
    if (member.value().is_number()) record[member.key()] = member.value().get<double>();
    if (member.value().is_string()) record[member.key()] = member.value().get<std::string>();
  }
  return record;
}

}  // namespace

Result<JsonTable> read_json_table(const std::filesystem::path& path, const std::string& list_key) {
  VKC_ASSIGN(const Json document, read_object(path));
  JsonTable table = {record_of(document)};
  const auto list = document.find(list_key);
  if (list == document.end() || !list->is_array()) return table;
  for (const Json& row : *list) table.rows.push_back(record_of(row));
  return table;
}

Result<std::map<std::string, double>> read_json_numbers(const std::filesystem::path& path) {
  VKC_ASSIGN(const Json document, read_object(path));
  std::map<std::string, double> numbers;
  for (const auto& member : document.items()) {
    if (!member.value().is_number()) {
      return invalid("{}: {}: expected a number, found {}", display(path), in_quotes(member.key()),
                     member.value().type_name());
    }
    numbers[member.key()] = member.value().get<double>();
  }
  return numbers;
}

std::string to_json(const std::vector<JsonEntry>& entries) {
  Json document;
  for (const JsonEntry& entry : entries) {
    std::visit([&](const auto& value) { document[Json::json_pointer(entry.pointer)] = value; }, entry.value);
  }
  return document.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace vkc::cli

#include "picture/profile.h"

#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/json.h"

namespace vkc::cli {
namespace {

template <class T>
T member_or(const JsonRecord& record, const std::string& key, T fallback) {
  const auto found = record.find(key);
  const T* value = found == record.end() ? nullptr : std::get_if<T>(&found->second);
  return value != nullptr ? *value : fallback;
}

Status apply_rows(const std::vector<JsonRecord>& rows, const Plan& plan, CostModel& costs) {
  constexpr std::string_view way_out =
      "make it with `vkc bench --profile --json`, on the same model, shapes and precision";
  constexpr double longest_time_ms = 1e9;
  if (rows.size() != plan.dispatches.size()) {
    return invalid("expected a profile of {} dispatches, found {}; {}", plan.dispatches.size(),
                   rows.empty() ? "none" : fmt::format("one of {}", rows.size()), way_out);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string label = member_or(rows[i], "label", std::string());
    if (label != plan.dispatches[i].label) {
      return invalid("dispatch {}: expected {}, found {}; {}", i, in_quotes(plan.dispatches[i].label),
                     in_quotes(label), way_out);
    }
    const double ms = member_or(rows[i], "median_ms", -1.0);
    if (ms < 0 || ms > longest_time_ms)
      return invalid("dispatch {}: expected a time in median_ms; {}", i, way_out);
    costs.calibrate({costs.span_of(i), ms});
  }
  return {};
}

}  // namespace

Result<std::string> apply_profile(const std::filesystem::path& path, const Plan& plan, CostModel& costs) {
  VKC_ASSIGN(const JsonTable report, read_json_table(path, "profile"));
  VKC_TRY(apply_rows(report.rows, plan, costs).with_context(display(path)));
  const auto text = [&](const char* key) {
    return printable(member_or(report.members, key, std::string("?")));
  };
  return fmt::format("{}, in {}", text("device"), text("precision"));
}

}  // namespace vkc::cli

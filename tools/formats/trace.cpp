#include "formats/trace.h"

#include <cmath>

#include "core/errors.h"
#include "core/files.h"
#include "formats/json.h"

namespace vkc::cli {

Status write_trace(const std::filesystem::path& path, const std::string& track,
                   std::span<const TraceEvent> events) {
  const auto on_track = [](std::vector<JsonEntry> entries) {
    entries.insert(entries.end(), {{"/pid", std::int64_t{1}}, {"/tid", std::int64_t{1}}});
    return to_json(entries);
  };
  // Both ends are rounded alike, so that neighbours never overlap. An eighth is exact in nanoseconds.
  const auto microseconds = [&](double ms) { return std::round((ms - events[0].start_ms) * 8000) / 8; };
  std::string text = "{\"traceEvents\":[\n";
  text += on_track({{"/ph", std::string("M")}, {"/name", std::string("thread_name")}, {"/args/name", track}});
  for (const TraceEvent& event : events) {
    const double start = microseconds(event.start_ms);
    text += ",\n" + on_track({{"/ph", std::string("X")},
                              {"/name", event.name},
                              {"/ts", start},
                              {"/dur", microseconds(event.start_ms + event.ms) - start},
                              {"/args/details", event.details}});
  }
  text += "\n]}\n";
  return write_file(path, std::as_bytes(std::span(text)));
}

}  // namespace vkc::cli

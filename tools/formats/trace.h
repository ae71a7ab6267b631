// Timelines in the JSON trace event format, which Perfetto opens.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "vkc/status.h"

namespace vkc::cli {

/// An event that lies within another is drawn beneath it.
struct TraceEvent {
  std::string name;
  double start_ms = 0, ms = 0;
  std::vector<std::string> details;
};

/// Its time starts with the first event.
Status write_trace(const std::filesystem::path& path, const std::string& track,
                   std::span<const TraceEvent> events);

}  // namespace vkc::cli

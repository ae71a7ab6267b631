// vkc live. Its libraries are slow to load and often absent, so only the program vkc-live links them.
#pragma once

#include "commands/commands.h"
#include "processing/processing.h"

namespace vkc::cli {

struct LiveOptions {
  char** command_line = nullptr;
  ModelOptions model;
  ProcessingOptions processing;
  BackendOptions backend = {.precision = "auto"};
  std::vector<std::string> settings;
  std::string labels;

  std::string source;
  double photo_seconds = 2;
  std::string at_end = "hold";
  bool headless = false;
  std::string output;
  Shape size;  ///< Empty, or width and height.
};

/// In vkc-live this is live/player.cpp. In vkc it is live/hand_over.cpp, which starts vkc-live.
Status run_live(const LiveOptions& options);

}  // namespace vkc::cli

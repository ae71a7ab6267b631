// Where frames are shown: a window, or a video file.
#pragma once

#include <filesystem>

#include "engine.h"

namespace vkc::cli {

class Screen {
 public:
  virtual ~Screen() = default;

  /// Comes once, before the first frame. Gives a pass like that of every target.
  virtual Result<VkRenderPass> open(engine::Engine& engine, VkExtent2D size) = 0;
  /// Waits until the next frame is due. False once the user has had enough.
  virtual bool wait_for_turn() { return true; }
  /// Nothing while there is nowhere to draw, and then the frame is given up.
  virtual Result<std::optional<engine::Target>> acquire(const engine::Frame& frame) = 0;
  /// Ends the frame, which belongs `seconds` after the first.
  virtual Status present(const engine::Frame& frame, double seconds) = 0;
  /// Comes after the last frame is complete, unless there was a failure.
  virtual Status finish() { return {}; }
};

/// Connects to the display until the handle goes, which is after the engine, and adds what a window needs to
/// `options`.
Result<std::shared_ptr<void>> connect_to_display(engine::Options& options);
std::unique_ptr<Screen> create_window(std::string title);

/// The file appears, whole, at finish().
Result<std::unique_ptr<Screen>> create_video(const std::filesystem::path& path, double frames_per_second);

}  // namespace vkc::cli

// Where frames come from: a camera, a video or photos.
#pragma once

#include <filesystem>
#include <memory>

#include "vkc/image.h"
#include "vkc/status.h"

namespace vkc::cli {

/// The longest side of an image that every Vulkan device can draw. Larger frames are shrunk.
inline constexpr std::int64_t longest_side = 4096;

/// Upright, with square pixels.
struct SourceFrame {
  ImageView image;
  std::shared_ptr<const void> owner;
  double seconds = 0;  ///< Since the first frame; 0 for a photo.
};

class Source {
 public:
  enum class Kind { camera, video, photos };

  /// `name` is as --source takes it.
  static Result<std::unique_ptr<Source>> open(const std::string& name);
  virtual ~Source() = default;

  virtual Kind kind() const = 0;
  virtual double frames_per_second() const = 0;
  /// Nothing at the end, which never comes before the first frame. A camera blocks until it has one.
  virtual Result<std::optional<SourceFrame>> next() = 0;
};

Result<std::unique_ptr<Source>> open_camera(const std::filesystem::path& device);
Result<std::unique_ptr<Source>> open_video(const std::filesystem::path& path);

}  // namespace vkc::cli

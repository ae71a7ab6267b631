#include "live/source.h"

#include <algorithm>
#include <fstream>

#include "core/errors.h"
#include "core/files.h"
#include "formats/text_file.h"
#include "formats/warning.h"
#include "vision/photo.h"

namespace vkc::cli {
namespace {

namespace fs = std::filesystem;

/// A GIF may move, so it is left to FFmpeg unless it is in a folder.
bool starts_as_photo(const fs::path& path, bool takes_gif) {
  std::array<char, 64> start = {};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const std::string_view text(start.data(), start.size());
  return is_image(text) && (takes_gif || !text.starts_with("GIF"));
}

Result<SourceFrame> read_photo(const fs::path& path) {
  VKC_ASSIGN(const FileBytes file, read_file(path));
  VKC_ASSIGN(Image photo, decode_image(as_text(file.bytes)).with_context(display(path)));
  if (const int64_t side = std::max(photo.width, photo.height); side > longest_side) {
    const auto shrunk = [side](int64_t size) { return std::max<int64_t>(size * longest_side / side, 1); };
    photo = stretched(photo, shrunk(photo.width), shrunk(photo.height));
  }
  const auto owner = std::make_shared<const Image>(std::move(photo));
  return SourceFrame{
      {{PixelFormat::rgb8, owner->width, owner->height}, std::as_bytes(std::span(owner->pixels))}, owner};
}

class Photos final : public Source {
 public:
  explicit Photos(std::vector<fs::path> paths) : paths_(std::move(paths)) {}

  Kind kind() const override { return Kind::photos; }
  double frames_per_second() const override { return 30; }

  Result<std::optional<SourceFrame>> next() override {
    while (position_ < paths_.size()) {
      Result<SourceFrame> frame = read_photo(paths_[position_++]);
      if (frame) return std::optional(*std::move(frame));
      if (++damaged_ == paths_.size()) return frame.status();
      warn("skipping " + frame.status().message());
    }
    return std::optional<SourceFrame>();
  }

 private:
  std::vector<fs::path> paths_;
  size_t position_ = 0, damaged_ = 0;
};

Result<std::unique_ptr<Source>> open_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error, ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_regular_file(ignored) && starts_as_photo(entry, true)) paths.push_back(entry);
  }
  if (paths.empty()) {
    return invalid("{}: expected a folder of PNG, JPEG, BMP or GIF photos, found {}; choose another --source",
                   display(folder), error ? error.message() : "none in it");
  }
  std::ranges::sort(paths);
  return {std::make_unique<Photos>(std::move(paths))};
}

}  // namespace

Result<std::unique_ptr<Source>> Source::open(const std::string& name) {
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (fs::is_directory(status)) return open_folder(name);
  if (fs::is_regular_file(status)) {
    if (!starts_as_photo(name, false)) return open_video(name);
    return {std::make_unique<Photos>(std::vector<fs::path>{name})};
  }
  if (fs::is_character_file(status) || name.starts_with("/dev/video")) return open_camera(name);
  if (const std::optional<int64_t> number = name == "camera" ? 0 : parse_integer(name))
    return open_camera(fmt::format("/dev/video{}", *number));
  return failure(StatusCode::io_error,
                 "{}: expected a camera, a video or a folder of photos, found {}; check --source",
                 display(name), error ? "nothing of that name" : "a pipe or the like");
}

}  // namespace vkc::cli

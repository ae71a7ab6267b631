// Text as pixels, from a TrueType font of the system.
#pragma once

#include <memory>

#include "formats/image.h"

namespace vkc::cli {

class Font {
 public:
  /// The file that VKC_FONT names, or else DejaVu Sans or another that systems usually have.
  static Result<Font> find();

  /// One line of UTF-8, `height` pixels high: one channel, which says how much of each pixel is covered.
  Image render(std::string_view text, std::int64_t height) const;

 private:
  struct Face;
  std::shared_ptr<const Face> face_;
};

}  // namespace vkc::cli

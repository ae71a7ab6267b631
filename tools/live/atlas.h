// All the text that can appear, drawn once, so that the GPU can caption results that the host never sees.
#pragma once

#include <array>

#include "formats/labels.h"
#include "vision/font.h"

namespace vkc::cli {

struct Atlas {
  /// Where a piece of text is. shaders/captions.vert has the same struct and numbers.
  struct Strip {
    float x = 0, y = 0, width = 0;
    std::uint32_t colour = 0;  ///< Of a class, as RGBA8.
  };
  /// Strips 32 to 126 are ASCII. A class with no name has a strip of no width.
  static constexpr std::size_t solid = 0, word_class = 1, first_class = 128;
  static constexpr std::int64_t coloured_classes = 255;

  static Atlas draw(const Font& font, std::int64_t line_height, const Labels& labels);

  std::int64_t line_height;
  Image image;  ///< White RGBA, with the text in its alpha.
  std::vector<Strip> strips;
};

}  // namespace vkc::cli

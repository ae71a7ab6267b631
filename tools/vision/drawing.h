// Boxes and captions on a picture of three or four channels. Whatever falls outside it is left out.
#pragma once

#include <array>
#include <optional>

#include "image/voc_colour.h"
#include "vision/font.h"

namespace vkc::cli {

using Rgb = std::array<std::uint8_t, 3>;

struct CaptionedBox {
  std::array<double, 4> corners;
  std::int64_t label;
  std::string caption;
};

/// The first ends on top. Without a font there are no captions.
void draw_boxes(Image& picture, const std::vector<CaptionedBox>& boxes, const std::optional<Font>& font);

/// White on black, from the top left corner down.
void draw_lines(Image& picture, const std::vector<std::string>& lines, const Font& font);

}  // namespace vkc::cli

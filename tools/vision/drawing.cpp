#include "vision/drawing.h"

#include <cmath>

#include "core/shapes.h"

namespace vkc::cli {
namespace {

/// Text and lines grow with the picture.
int64_t text_height(const Image& picture) {
  return std::max<int64_t>(std::max(picture.width, picture.height) / 40, 14);
}

void fill(Image& picture, int64_t left, int64_t top, int64_t right, int64_t bottom, const Rgb& colour) {
  for (int64_t y = std::max<int64_t>(top, 0); y < std::min(bottom, picture.height); ++y) {
    for (int64_t x = std::max<int64_t>(left, 0); x < std::min(right, picture.width); ++x)
      std::copy(colour.begin(), colour.end(), picture.at(x, y));
  }
}

/// White text on a plate, moved left if it would run off the picture. `top` is not negative.
void draw_caption(Image& picture, const Image& text, int64_t left, int64_t top, const Rgb& colour) {
  const int64_t margin = text.height / 5;
  left = std::max<int64_t>(std::min(left, picture.width - text.width - 2 * margin), 0) + margin;
  fill(picture, left - margin, top, left + text.width + margin, top + text.height, colour);
  for (int64_t y = 0; y < std::min(text.height, picture.height - top); ++y) {
    for (int64_t x = 0; x < std::min(text.width, picture.width - left); ++x) {
      for (std::uint8_t& channel : std::span(picture.at(left + x, top + y), 3))
        channel += (255 - channel) * *text.at(x, y) / 255;
    }
  }
}

int64_t pixel_of(double coordinate, int64_t size) {
  return coordinate > 0 ? std::llround(std::min(coordinate, static_cast<double>(size))) : 0;
}

}  // namespace

void draw_boxes(Image& picture, const std::vector<CaptionedBox>& boxes, const std::optional<Font>& font) {
  const int64_t height = text_height(picture), line = height / 6;
  for (size_t rank = boxes.size(); rank-- > 0;) {
    const auto& box = boxes[rank];
    const int64_t left = pixel_of(box.corners[0], picture.width),
                  top = pixel_of(box.corners[1], picture.height);
    const int64_t right = pixel_of(box.corners[2], picture.width),
                  bottom = pixel_of(box.corners[3], picture.height);
    const Rgb colour = voc_colour(box.label % 255 + 1);
    fill(picture, left, top, right, top + line, colour);
    fill(picture, left, bottom - line, right, bottom, colour);
    fill(picture, left, top, left + line, bottom, colour);
    fill(picture, right - line, top, right, bottom, colour);
    if (font)
      draw_caption(picture, font->render(box.caption, height), left, top >= height ? top - height : top,
                   colour);
  }
}

void draw_lines(Image& picture, const std::vector<std::string>& lines, const Font& font) {
  const int64_t height = text_height(picture);
  for (int64_t i = 0; i < std::ssize(lines) && i * height < picture.height; ++i)
    draw_caption(picture, font.render(lines[i], height), 0, i * height, {});
}

}  // namespace vkc::cli

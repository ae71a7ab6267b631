#include "live/atlas.h"

#include <algorithm>

#include "core/text.h"
#include "live/source.h"
#include "vision/drawing.h"

namespace vkc::cli {
namespace {

/// Lays strips in rows, with a clear pixel round each.
class Shelves {
 public:
  explicit Shelves(Image& image) : image_(image) {}

  /// What finds no room gets no width.
  Atlas::Strip add(const Image& text) {
    const int64_t width = std::min(text.width, image_.width - 2);
    if (x_ + width + 1 > image_.width) {
      x_ = 1;
      y_ += text.height + 1;
    }
    if (y_ + text.height + 1 > longest_side) return {};
    image_.height = y_ + text.height + 1;
    image_.pixels.resize(image_.width * image_.height * 4);
    for (int64_t y = 0; y < text.height; ++y) {
      for (int64_t x = 0; x < width; ++x)
        std::ranges::copy(std::array<uint8_t, 4>{255, 255, 255, *text.at(x, y)}, image_.at(x_ + x, y_ + y));
    }
    x_ += width + 1;
    return {static_cast<float>(x_ - width - 1), static_cast<float>(y_), static_cast<float>(width)};
  }

 private:
  Image& image_;
  int64_t x_ = 1, y_ = 1;
};

}  // namespace

Atlas Atlas::draw(const Font& font, int64_t line_height, const Labels& labels) {
  constexpr int64_t most_named = 1 << 16;
  Atlas atlas = {line_height, Image::black(longest_side, 0, 4),
                 std::vector<Strip>(first_class + coloured_classes)};
  Shelves shelves(atlas.image);
  atlas.strips[solid] = shelves.add({3, line_height, 1, std::vector<uint8_t>(3 * line_height, 255)});
  atlas.strips[word_class] = shelves.add(font.render("class ", line_height));
  for (char letter = ' '; letter <= '~'; ++letter)
    atlas.strips[letter] = shelves.add(font.render({&letter, 1}, line_height));
  for (const auto& [index, name] : labels) {
    if (index < 0 || index >= most_named) continue;
    atlas.strips.resize(std::max<size_t>(atlas.strips.size(), first_class + index + 1));
    atlas.strips[first_class + index] = shelves.add(font.render(printable(name), line_height));
  }
  for (int64_t index = 0; index < coloured_classes; ++index) {
    const auto [red, green, blue] = voc_colour(index + 1);
    atlas.strips[first_class + index].colour = red | green << 8 | blue << 16 | 255U << 24;
  }
  return atlas;
}

}  // namespace vkc::cli

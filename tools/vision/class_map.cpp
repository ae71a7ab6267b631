#include "vision/class_map.h"

#include <map>

#include "core/elements.h"
#include "vision/drawing.h"

namespace vkc::cli {
namespace {

/// The cell, of `cells`, under the centre of a pixel.
int64_t cell_under(int64_t pixel, int64_t pixels, int64_t cells) {
  return (2 * pixel + 1) * cells / (2 * pixels);
}

}  // namespace

std::optional<ClassMap> as_class_map(const Tensor& classes) {
  Shape sizes = classes.shape();
  std::erase(sizes, 1);
  if (sizes.size() < 2 || classes.size() == 0) return std::nullopt;
  const int64_t width = sizes.back();
  const int64_t rows = classes.size() / width;
  return ClassMap{width, rows, rows / sizes[sizes.size() - 2], to_ints(classes)};
}

Image colour_mask(const ClassMap& map) {
  Image mask = Image::black(map.width, map.height, 3);
  for (size_t i = 0; i < map.classes.size(); ++i) {
    std::copy_n(voc_colour(map.classes[i]).begin(), 3, &mask.pixels[3 * i]);
  }
  return mask;
}

Image overlay(const ClassMap& map, Image photo) {
  for (int64_t y = 0; y < photo.height; ++y) {
    const int64_t* row = &map.classes[cell_under(y, photo.height, map.height) * map.width];
    for (int64_t x = 0; x < photo.width; ++x) {
      const int64_t index = row[cell_under(x, photo.width, map.width)];
      if (index == 0) continue;
      const Rgb colour = voc_colour(index);
      std::uint8_t* pixel = photo.at(x, y);
      for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = (2 * pixel[channel] + 3 * colour[channel]) / 5;
    }
  }
  return photo;
}

std::vector<ClassShare> class_shares(const Ints& classes) {
  std::map<int64_t, double> counts;
  for (const int64_t index : classes) ++counts[index];
  std::vector<ClassShare> shares;
  shares.reserve(counts.size());
  for (const auto& [index, count] : counts)
    shares.push_back({index, count / static_cast<double>(classes.size())});
  std::stable_sort(shares.begin(), shares.end(),
                   [](const ClassShare& a, const ClassShare& b) { return a.fraction > b.fraction; });
  return shares;
}

}  // namespace vkc::cli

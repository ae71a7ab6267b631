// Showing an output that holds a class for each pixel.
#pragma once

#include <optional>

#include "core/shapes.h"
#include "formats/image.h"

namespace vkc::cli {

struct ClassMap {
  int64_t width = 0, height = 0;
  int64_t pictures = 1;  ///< The maps of a batch lie one below another.
  Ints classes;
};

/// Nothing unless the integers have a height and a width above 1.
std::optional<ClassMap> as_class_map(const Tensor& classes);

/// In the colours of PASCAL VOC, where class 0 is black.
Image colour_mask(const ClassMap& map);
/// The photo, tinted wherever the class is not 0.
Image overlay(const ClassMap& map, Image photo);

struct ClassShare {
  int64_t index;
  double fraction;
};
/// The classes that occur, the commonest first.
std::vector<ClassShare> class_shares(const Ints& classes);

}  // namespace vkc::cli

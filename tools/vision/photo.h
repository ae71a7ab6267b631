// Turning a photo into a model's input.
#pragma once

#include "formats/image.h"
#include "vkc/model.h"

namespace vkc::cli {

/// Bilinear with half-pixel centres, antialiased when shrinking.
Image stretched(const Image& image, std::int64_t width, std::int64_t height);

/// An RGB photo as values from 0 to 255 in the layout, size and type of a model's input. A one-channel input
/// gets the luma, and a symbolic size takes the photo's. An image input gets the photo as it is.
Result<Tensor> photo_as_input(const Image& photo, const Model& model, std::size_t input);

}  // namespace vkc::cli

// Finding which axis of a model's input or output holds its channels. ONNX does not say, so the evidence is
// the shape, and how the axis runs through the graph to or from a convolution.
#pragma once

#include <optional>

#include "core/shapes.h"
#include "vkc/model.h"

namespace vkc::cli {

/// The channel axis of an input that has one of these numbers of channels.
std::optional<int64_t> input_channel_axis(const Model& model, size_t input, const Ints& channel_counts);

struct PictureAxes {
  int64_t channel, height, width;
};
/// Nothing unless `dims` can be one picture, with or without a batch, that has its channels first or last.
std::optional<PictureAxes> one_picture(const Dims& dims, std::optional<int64_t> channel_axis);

/// The axis of an output that holds classes or channels; nothing if that is ambiguous.
std::optional<int64_t> output_channel_axis(const Model& model, size_t output);

/// If an output holds the indices that an argmax or argmin chose, how many classes it chose among.
std::optional<Dim> class_count(const Model& model, size_t output);

/// Whether an output comes from a softmax or a sigmoid.
bool gives_probabilities(const Model& model, size_t output);

}  // namespace vkc::cli

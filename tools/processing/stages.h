// The steps of with_processing.
#pragma once

#include "processing/processing.h"

namespace vkc::cli {

/// The value for a model's first input.
struct Feed {
  Value tensor;
  std::optional<ImageMapping> mapping;  ///< If it came from an image.
};
Result<Feed> add_first_input(Builder& builder, const Model& model, const InputOptions& options);

/// A model that has been called.
struct Call {
  const Model& model;
  Feed feed;
  std::vector<Value> outputs;
  const ProcessingOptions& options;

  /// An output after --activation, or else after `usual` unless the model ends in an activation of its own.
  Value activated(std::size_t output, std::int64_t class_axis, Activation usual) const;
};

/// These add outputs to the builder, and give how many of the model's first outputs those replace.
Result<std::size_t> add_head(const Call& call);
Result<std::size_t> add_detector(const Call& call);

}  // namespace vkc::cli

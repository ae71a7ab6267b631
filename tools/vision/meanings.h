// What a model's outputs mean, as far as the model alone tells. Outputs are known by their positions.
#pragma once

#include "vkc/model.h"

namespace vkc::cli {

/// The outputs of output_detections(). The boxes are in the pixels of the image input if there is one, and
/// else in those of the first input.
struct DetectionOutputs {
  std::size_t boxes, scores, labels, count;
};

/// The outputs of output_top_classes().
struct TopClassOutputs {
  std::size_t classes, probabilities;
};

struct Meanings {
  std::optional<DetectionOutputs> detections;
  std::optional<TopClassOutputs> top_classes;
  std::vector<std::size_t> images;
  /// The results of an argmax or a threshold.
  std::vector<std::size_t> classes;
  /// How many classes the model chooses among, if it shows.
  std::optional<std::int64_t> class_count;
};

Meanings meanings_of(const Model& model);

}  // namespace vkc::cli

// Pre- and post-processing round a model: what the flags ask for, and the graph that does it.
#pragma once

#include "vkc/heads.h"
#include "vkc/model.h"

namespace vkc::cli {

/// What happens before the first input.
struct InputOptions {
  /// Each is empty, one value, or one value for each channel.
  std::vector<double> scale, mean, stddev;
  bool bgr = false;

  bool is_image = false;  ///< The rest is for an image.
  Shape size;             ///< Empty, or height and width.
  std::optional<TensorLayout> layout;
  Fit fit = Fit::stretch;
  Anchor anchor = Anchor::centre;
  std::vector<double> pad = {0};
  bool antialias = false, linear = false;
  /// The defaults of parameters.
  std::vector<double> crop = {0, 0, 1, 1};
  double rotation = 0;
  bool flip = false;
};

enum class Activation { none, sigmoid, softmax };
enum class Detector { yolov2, yolov5, yolov8, yolox, ssd, boxes };

struct DetectorOptions {
  std::optional<Detector> family;
  double score_threshold = 0.25, iou_threshold = 0.45;
  int max_detections = 100;
  bool across_classes = false;
  std::optional<int> first_class;
  std::vector<double> anchors, variances;
  Shape strides;
  std::string priors;
  bool relative_boxes = false;
};

struct PictureOptions {
  bool mask = false, palette = false, overlay = false, cut_out = false;
  Palette colours;
  double opacity = 0.5;
  CutOutOptions cutting;

  bool any() const { return mask || palette || overlay || cut_out; }
};

/// What happens after the first output, or for a detector the first few.
struct HeadOptions {
  std::optional<Activation> activation;
  Shape resize;  ///< Empty, or height and width.
  bool resize_to_source = false;
  bool argmax = false;
  std::optional<std::int64_t> class_axis;
  std::optional<double> threshold;
  std::optional<int> top_k;
  std::vector<double> image_range;  ///< Empty, or the values of black and white.
  PictureOptions pictures;
  DetectorOptions detector;
};

struct ProcessingOptions {
  InputOptions input;
  HeadOptions head;
};

/// Prints what it had to find out for itself, such as the class axis.
Result<Model> with_processing(const Model& model, const ProcessingOptions& options);

}  // namespace vkc::cli

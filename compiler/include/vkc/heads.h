// Ready-made ends for a model: top classes, thresholds, boxes and cascades. See docs/heads.md. The heads that
// give pictures are in vkc/functions/image.h, and argmax() is in vkc/functions/reductions.h.
//
// A threshold is an Operand. Give a Builder::parameter, and it can change with every frame.
#pragma once

#include "vkc/functions/image.h"
#include "vkc/functions/reductions.h"

#pragma GCC visibility push(default)
namespace vkc {

/// Booleans: where `scores` are greater than `level`.
Value threshold(const Value& scores, const Operand& level);

struct TopClassesOptions {
  std::int64_t axis = 1;
  bool softmax = true;  ///< Turn it off for a model that ends in one.
};
struct TopClasses {
  Value classes;        ///< int32.
  Value probabilities;  ///< float32.
};
/// The `k` likeliest classes, or all if there are fewer. The best comes first.
TopClasses top_classes(const Value& logits, std::int64_t k, const TopClassesOptions& options = {});
/// Makes them the outputs "classes" and "probabilities", by which `vkc run` knows them.
void output_top_classes(const TopClasses& best);

enum class BoxFormat {
  corners,      ///< (x1, y1, x2, y2).
  centre_size,  ///< (centre x, centre y, width, height).
};

/// What a detector proposes for one image. The decoders below make these; for another family of models, fill
/// one in. Each value may have a leading axis of size 1.
struct Candidates {
  Value boxes;   ///< [N, 4], in the pixels of the model's input.
  Value scores;  ///< [N, classes].
  /// [N, 1]. It multiplies the scores, and must itself pass their threshold.
  std::optional<Value> objectness = {};
  BoxFormat format = BoxFormat::corners;
  std::int64_t first_class = 0;  ///< Those before it are background.
};

/// Of the model's input, in pixels.
struct InputSize {
  Dim width, height;
};
/// Width, height, width, height...
using AnchorSizes = std::vector<double>;

/// `output` is [1, anchors * (5 + classes), rows, columns]. The anchors are in cells.
Candidates decode_yolov2(const Value& output, const InputSize& size, const AnchorSizes& anchors);
/// `output` is [1, N, 5 + classes], as YOLOv5, v6 and v7 are usually exported.
Candidates decode_yolov5(const Value& output);
/// For a YOLOv5 that ends before its own decoding. Each level is logits, [1, anchors, rows, columns, 5 +
/// classes] or [1, anchors * (5 + classes), rows, columns]. The anchors are in pixels, level by level.
Candidates decode_yolov5_levels(const std::vector<Value>& levels, const InputSize& size,
                                const AnchorSizes& anchors);
/// `output` is [1, 4 + classes, N], from YOLOv8 or YOLO11.
Candidates decode_yolov8(const Value& output);
/// `output` is [1, N, 5 + classes], with a row for each cell at each stride.
Candidates decode_yolox(const Value& output, const InputSize& size, const Shape& strides = {8, 16, 32});

struct SsdOptions {
  double centre_variance = 0.1, size_variance = 0.2;
  std::int64_t first_class = 1;
};
/// `offsets` are [1, N, 4], and `scores` are probabilities, [1, N, classes]. `priors` are [N, 4], as centre
/// and size in fractions of the input.
Candidates decode_ssd(const Value& offsets, const Value& scores, const Tensor& priors, const InputSize& size,
                      const SsdOptions& options = {});
/// Boxes in pixels, from boxes in fractions of the input.
Value boxes_in_pixels(const Value& fractions, const InputSize& size);

struct DetectOptions {
  Operand score_threshold = 0.25;  ///< Only greater scores count.
  /// A box goes if its intersection over union with a better one that stays is greater.
  Operand iou_threshold = 0.45;
  std::int64_t max_detections = 100;  ///< The best so many stay.
  bool across_classes = false;        ///< A box suppresses those of other classes too.
};

/// The best comes first. The number of boxes depends on the data; see docs/dynamic-shapes.md.
struct Detections {
  Value boxes;   ///< float32 [count, (x1, y1, x2, y2)].
  Value scores;  ///< float32 [count].
  Value labels;  ///< int32 [count].
  Value count;   ///< An int32 scalar.
};
/// Gives each candidate its best class, and suppresses overlaps. The boxes stay in the input's pixels.
Detections detect(const Candidates& candidates, const DetectOptions& options = {});
/// The same with boxes in the pixels of the image that `mapping` came from, and within its crop.
Detections detect(const Candidates& candidates, const ImageMapping& mapping,
                  const DetectOptions& options = {});
/// Makes them the outputs "boxes", "scores", "labels" and "count", by which `vkc run` knows them.
void output_detections(const Detections& found);

/// Squares on the centres of `boxes`, [N, (x1, y1, x2, y2)], with `scale` times their longer side: the crops
/// for the next model of a cascade.
Value square_boxes(const Value& boxes, const Operand& scale = 1);

/// Applies a model of one input, even one made for a batch of 1, to each entry of `batch`, of which there may
/// be none. Each output has the batch as its first axis.
ValueList call_on_batch(const Model& model, const Value& batch);

}  // namespace vkc
#pragma GCC visibility pop

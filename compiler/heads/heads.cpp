#include "vkc/heads.h"

#include "builder/control_flow.h"
#include "common/shape_rules.h"
#include "detect/detect.h"
#include "heads/rows.h"

namespace vkc {
namespace {

/// [N, K]. A single column may come without its axis, as [N] or [1, N].
Value columns_for(const Value& boxes, const Value& x, std::string_view layout) {
  const Dim count = boxes.dim(0);
  const bool is_flat = x.dims() == Dims{count} || x.dims() == Dims{1, count};
  return rows_of_one_image(is_flat ? reshape(x, {count, 1}) : x, "", layout);
}

Value one_number(const Operand& operand, const Value& near, std::string_view name) {
  const Value value = cast(value_of(operand, near, f32, name), f32);
  if (element_count(value.dims()) == 1) return reshape(value, {});
  return refuse(near, name, invalid("expected one number, found shape {}", to_string(value.dims())));
}

/// With room for max_detections.
Detections detect_all(const Candidates& candidates, const DetectOptions& options) {
  const NamedCall call(candidates.boxes, "detect");
  const Value boxes = rows_of_one_image(candidates.boxes, "", "boxes [1, N, 4]");
  Values inputs = {boxes, columns_for(boxes, candidates.scores, "scores [1, N, classes]"),
                   one_number(options.score_threshold, boxes, "score_threshold"),
                   one_number(options.iou_threshold, boxes, "iou_threshold")};
  if (candidates.objectness)
    inputs.push_back(columns_for(boxes, *candidates.objectness, "objectness [1, N, 1]"));
  const op::Detect op = {.room = options.max_detections,
                         .first_class = candidates.first_class,
                         .centre_size = candidates.format == BoxFormat::centre_size,
                         .across_classes = options.across_classes};
  Values found = BuilderState::of(Builder::of(boxes)).apply(op, inputs);
  found.resize(4, found[0]);
  return {found[0], found[1], found[2], found[3]};
}

Detections cut_to_count(const Detections& all) {
  if (!all.boxes.valid()) return all;
  const Dim count = counted_size(all.count, all.boxes.dim(0));
  return {first_along(all.boxes, 0, count), first_along(all.scores, 0, count),
          first_along(all.labels, 0, count), all.count};
}

}  // namespace

Value rows_of_one_image(const Value& x, std::string_view call, std::string_view layout) {
  if (!is_float(x.dtype()) || (x.rank() != 2 && (x.rank() != 3 || differ(x.dim(0), 1)))) {
    return refuse(x, call,
                  invalid("expected floats of one image, {}, found {}", layout, to_string(types_of({x})[0])));
  }
  return reshape(cast(x, f32), {x.dim(-2), x.dim(-1)});
}

Value threshold(const Value& scores, const Operand& level) {
  const Value wide = cast(scores, f32);
  return greater(wide, cast(value_of(level, wide, f32, "threshold"), f32));
}

TopClasses top_classes(const Value& logits, int64_t k, const TopClassesOptions& options) {
  const NamedCall call(logits, "top_classes");
  if (k < 1) {
    const Value refused = fail(logits, invalid("expected at least 1 class to keep, found {}", k));
    return {refused, refused};
  }
  const Value wide = cast(logits, f32);
  // First, so that every compiler gives the same error for a wrong axis.
  const Dim kept = min(k, wide.dim(options.axis));
  const TopKResult best = top_k(options.softmax ? softmax(wide, options.axis) : wide, kept, options.axis);
  return {best.indices, best.values};
}

void output_top_classes(const TopClasses& best) {
  Builder builder = Builder::of(best.classes);
  builder.output("classes", best.classes);
  builder.output("probabilities", best.probabilities);
}

Detections detect(const Candidates& candidates, const DetectOptions& options) {
  return cut_to_count(detect_all(candidates, options));
}

Detections detect(const Candidates& candidates, const ImageMapping& mapping, const DetectOptions& options) {
  Detections padded = detect_all(candidates, options);
  padded.boxes = boxes_to_source(padded.boxes, mapping);
  return cut_to_count(padded);
}

void output_detections(const Detections& found) {
  Builder builder = Builder::of(found.boxes);
  builder.output("boxes", found.boxes);
  builder.output("scores", found.scores);
  builder.output("labels", found.labels);
  builder.output("count", found.count);
}

}  // namespace vkc

// The half of vkc/c/heads.h that gives classes and boxes.
#include "vkc/c/heads.h"

#include "building.h"
#include "vkc/heads.h"

using namespace vkc;
using namespace vkc::c;

namespace {

/// One call of vkc_detect().
struct Decoding {
  vkc_detect_options options;
  std::vector<Value> outputs;
  const ImageMapping* mapping;

  void expect_outputs(size_t least, size_t most) const {
    if (outputs.size() >= least && outputs.size() <= most) return;
    const std::string bound =
        outputs.size() < least ? "at least " + std::to_string(least) : "at most " + std::to_string(most);
    refuse("count", bound + " for this detector", std::to_string(outputs.size()));
  }

  InputSize size() const {
    if (options.input_width > 0 && options.input_height > 0)
      return {options.input_width, options.input_height};
    if (mapping != nullptr && options.input_width == 0 && options.input_height == 0)
      return {mapping->width, mapping->height};
    refuse("input_width and input_height", "both above 0, or a mapping",
           std::to_string(options.input_width) + " and " + std::to_string(options.input_height));
  }

  Candidates given_boxes(BoxFormat format) const {
    expect_outputs(2, 3);
    return {outputs[0], outputs[1], outputs.size() > 2 ? std::optional(outputs[2]) : std::nullopt, format};
  }

  const Value& only_output() const {
    expect_outputs(1, 1);
    return outputs[0];
  }

  Candidates ssd() const {
    expect_outputs(2, 2);
    const SsdOptions usual;
    return decode_ssd(outputs[0], outputs[1], on_host(options.priors, "priors"), size(),
                      {or_default(options.centre_variance, usual.centre_variance),
                       or_default(options.size_variance, usual.size_variance), options.first_class});
  }

  Candidates decode() const {
    const AnchorSizes anchors = vector_from(options.anchors, options.anchor_count, "anchors");
    const Shape strides = vector_from(options.strides, options.stride_count, "strides");
    switch (options.detector) {
      case VKC_DETECTOR_CORNERS: return given_boxes(BoxFormat::corners);
      case VKC_DETECTOR_CENTRES: return given_boxes(BoxFormat::centre_size);
      case VKC_DETECTOR_YOLOV2: return decode_yolov2(only_output(), size(), anchors);
      case VKC_DETECTOR_YOLOV5: return decode_yolov5(only_output());
      case VKC_DETECTOR_YOLOV5_LEVELS:
        expect_outputs(1, SIZE_MAX);
        return decode_yolov5_levels(outputs, size(), anchors);
      case VKC_DETECTOR_YOLOV8: return decode_yolov8(only_output());
      case VKC_DETECTOR_YOLOX:
        return strides.empty() ? decode_yolox(only_output(), size())
                               : decode_yolox(only_output(), size(), strides);
      case VKC_DETECTOR_SSD: return ssd();
      default: refuse("detector", "a VKC_DETECTOR_ constant", std::to_string(options.detector));
    }
  }

  Detections detections(const vkc_builder& b) const {
    Candidates candidates = decode();
    candidates.first_class = options.first_class;
    if (options.relative_boxes != 0) candidates.boxes = boxes_in_pixels(candidates.boxes, size());
    const DetectOptions usual;
    const DetectOptions limits = {
        b.operand_or(options.score_threshold, "score_threshold", usual.score_threshold),
        b.operand_or(options.iou_threshold, "iou_threshold", usual.iou_threshold),
        or_default<int64_t>(options.max_detections, usual.max_detections), options.across_classes != 0};
    return mapping != nullptr ? detect(candidates, *mapping, limits) : detect(candidates, limits);
  }
};

}  // namespace

vkc_value* vkc_top_classes(vkc_builder* builder, vkc_value* scores, int64_t k, int64_t axis, vkc_bool softmax,
                           vkc_value** probabilities) {
  const auto body = [&](vkc_builder& b) {
    const TopClasses best = top_classes(b.value(scores, "scores"), k, {axis, softmax != 0});
    if (probabilities != nullptr) *probabilities = b.keep(best.probabilities);
    return best.classes;
  };
  return build_value(__func__, builder, body, further(probabilities));
}

void vkc_detect(vkc_builder* builder, vkc_value* const* outputs, int32_t count, vkc_mapping* mapping,
                const vkc_detect_options* options, vkc_detections* found) {
  if (found != nullptr) *found = {};
  build(__func__, builder, [&](vkc_builder& b) {
    const Decoding decoding = {read_options(options), b.values(outputs, count, "outputs"),
                               mapping != nullptr ? &b.mapping(mapping) : nullptr};
    const Detections kept = decoding.detections(b);
    need(found, "found") = {b.keep(kept.boxes), b.keep(kept.scores), b.keep(kept.labels), b.keep(kept.count)};
  });
}

vkc_value* vkc_square_boxes(vkc_builder* builder, vkc_value* boxes, vkc_value* scale) {
  return build_value(__func__, builder, [&](vkc_builder& b) {
    return square_boxes(b.value(boxes, "boxes"), b.operand(scale, "scale"));
  });
}

void vkc_call_on_batch(vkc_builder* builder, vkc_model* model, vkc_value* batch, vkc_value** results,
                       int32_t result_count) {
  const auto body = [&](vkc_builder& b) {
    b.keep_first(call_on_batch(use(model, "model"), b.value(batch, "batch")), results, result_count);
  };
  build(__func__, builder, body, further(results, result_count));
}

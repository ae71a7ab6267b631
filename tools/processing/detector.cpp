// After a model: boxes from the outputs of a detector.
#include "common/shape_rules.h"
#include "core/dim_algebra.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/npy.h"
#include "formats/text_file.h"
#include "processing/stages.h"
#include "vision/axes.h"

namespace vkc::cli {
namespace {

struct Decoded {
  Candidates candidates;
  size_t outputs_read = 1;
};

Result<InputSize> input_size(const Call& call) {
  if (const std::optional<ImageMapping>& mapping = call.feed.mapping)
    return InputSize{mapping->width, mapping->height};
  const Dims& dims = call.feed.tensor.dims();
  const std::optional<PictureAxes> axes =
      dims.empty() || call.model.inputs()[0].is_image
          ? std::nullopt
          : one_picture(dims, input_channel_axis(call.model, 0, {1, 3, 4}));
  if (axes) return InputSize{dims[axes->width], dims[axes->height]};
  return invalid(
      "--add-detect: expected a first input that is plainly one picture, to take its size from, found shape "
      "{}; compile the ONNX file with --layout",
      to_string(dims));
}

/// A flag that would be ignored more likely means the wrong family.
Status check_flags(const HeadOptions& head, bool has_levels) {
  using enum Detector;
  const DetectorOptions& options = head.detector;
  const bool has_pair = options.family == ssd || options.family == boxes;
  struct Use {
    std::string_view flag, families;
    bool given, applies;
  };
  for (const Use& use : {
           Use{"--anchors", "yolov2, or a yolov5 that ends before its own decoding", !options.anchors.empty(),
               options.family == yolov2 || has_levels},
           Use{"--strides", "yolox", !options.strides.empty(), options.family == yolox},
           Use{"--priors", "ssd", !options.priors.empty(), options.family == ssd},
           Use{"--variances", "ssd", !options.variances.empty(), options.family == ssd},
           Use{"--relative-boxes", "yolov5, yolov8 or boxes", options.relative_boxes,
               !has_levels &&
                   (options.family == boxes || options.family == yolov5 || options.family == yolov8)},
           Use{"--activation", "ssd or boxes", head.activation.has_value(), has_pair},
       }) {
    if (use.given && !use.applies)
      return invalid("{} is for --add-detect {}; leave it out", use.flag, use.families);
  }
  if (options.anchors.empty() && (options.family == yolov2 || has_levels)) {
    return invalid(
        "this decoder needs the anchors that the model was trained with; add --anchors {}",
        has_levels
            ? "W,H,... in pixels, by default 10,13,16,30,33,23,30,61,62,45,59,119,116,90,156,198,373,326"
            : "W,H,... in cells, for Tiny YOLOv2 on VOC "
              "1.08,1.19,3.42,4.41,6.63,11.38,9.42,5.11,16.62,10.52");
  }
  return options.family == ssd && options.priors.empty()
             ? invalid("this decoder needs the model's priors; add --priors FILE.npy")
             : Status();
}

/// Of the first two outputs, which holds the boxes. With four classes only a name can tell.
Result<size_t> boxes_output(const Call& call) {
  const auto has_four = [&](size_t i) { return call.outputs[i].rank() > 0 && call.outputs[i].dim(-1) == 4; };
  const auto named_so = [&](size_t i) {
    const std::string& name = call.model.outputs()[i].name;
    return name.find("box") != name.npos || name.find("loc") != name.npos;
  };
  if (call.outputs.size() < 2 || (!has_four(0) && !has_four(1))) {
    return invalid(
        "expected the first two outputs to be boxes [1, N, 4] and scores [1, N, classes]; choose them with "
        "--keep-output");
  }
  const size_t boxes = (has_four(0) && has_four(1) ? named_so(1) && !named_so(0) : has_four(1)) ? 1 : 0;
  fmt::print("detect  boxes from {}, scores from {}\n", in_quotes(call.model.outputs()[boxes].name),
             in_quotes(call.model.outputs()[1 - boxes].name));
  return boxes;
}

Result<Decoded> decode_pair(const Call& call) {
  const DetectorOptions& options = call.options.head.detector;
  VKC_ASSIGN(const size_t boxes, boxes_output(call));
  if (options.family == Detector::boxes)
    return Decoded{{call.outputs[boxes], call.activated(1 - boxes, -1, Activation::none)}, 2};
  VKC_ASSIGN(const InputSize size, input_size(call));
  VKC_ASSIGN(const FileBytes file, read_file(options.priors));
  VKC_ASSIGN(const Tensor priors, decode_npy(as_text(file.bytes)).with_context(display(options.priors)));
  const SsdOptions ssd =
      options.variances.empty() ? SsdOptions() : SsdOptions{options.variances[0], options.variances[1]};
  const Value& logits = call.outputs[1 - boxes];
  const bool has_one_class = logits.rank() < call.outputs[boxes].rank() || logits.dim(-1) == 1;
  const Activation usual = has_one_class ? Activation::sigmoid : Activation::softmax;
  Candidates candidates =
      decode_ssd(call.outputs[boxes], call.activated(1 - boxes, -1, usual), priors, size, ssd);
  if (has_one_class) candidates.first_class = 0;
  return Decoded{candidates, 2};
}

/// Anchors are listed from the finest level, and exporters order the levels either way.
std::vector<Value> levels_of(std::vector<Value> outputs) {
  const int64_t rank = outputs[0].rank();
  outputs.erase(
      std::find_if(outputs.begin(), outputs.end(), [&](const Value& x) { return x.rank() != rank; }),
      outputs.end());
  const Dim first = outputs.front().dim(2), last = outputs.back().dim(2);
  if (first != last && provably_less_equal(first, last)) std::reverse(outputs.begin(), outputs.end());
  return outputs;
}

Result<Decoded> decode(const Call& call) {
  using enum Detector;
  const DetectorOptions& options = call.options.head.detector;
  const Value& first = call.outputs[0];
  const bool has_levels = options.family == yolov5 && first.rank() > 3;
  VKC_TRY(check_flags(call.options.head, has_levels));
  if (options.family == ssd || options.family == boxes) return decode_pair(call);
  if (options.family == yolov8) return Decoded{decode_yolov8(first)};
  if (options.family == yolov5 && !has_levels) return Decoded{decode_yolov5(first)};
  VKC_ASSIGN(const InputSize size, input_size(call));
  if (options.family == yolov2) return Decoded{decode_yolov2(first, size, options.anchors)};
  if (options.family == yolox)
    return Decoded{options.strides.empty() ? decode_yolox(first, size)
                                           : decode_yolox(first, size, options.strides)};
  const std::vector<Value> levels = levels_of(call.outputs);
  return Decoded{decode_yolov5_levels(levels, size, options.anchors), levels.size()};
}

}  // namespace

Result<size_t> add_detector(const Call& call) {
  const DetectorOptions& options = call.options.head.detector;
  VKC_ASSIGN(Decoded decoded, decode(call));
  Candidates& candidates = decoded.candidates;
  candidates.first_class = options.first_class.value_or(candidates.first_class);
  if (options.relative_boxes) {
    VKC_ASSIGN(const InputSize size, input_size(call));
    candidates.boxes = boxes_in_pixels(candidates.boxes, size);
  }
  Builder builder = Builder::of(call.outputs[0]);
  const DetectOptions limits = {
      .score_threshold = builder.parameter("score_threshold", options.score_threshold),
      .iou_threshold = builder.parameter("iou_threshold", options.iou_threshold),
      .max_detections = options.max_detections,
      .across_classes = options.across_classes};
  output_detections(call.feed.mapping ? detect(candidates, *call.feed.mapping, limits)
                                      : detect(candidates, limits));
  return decoded.outputs_read;
}

}  // namespace vkc::cli

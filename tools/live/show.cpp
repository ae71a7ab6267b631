#include "live/show.h"

#include "core/errors.h"
#include "core/shapes.h"
#include "core/text.h"
#include "model/model_access.h"
#include "paint_image/paint_image.h"
#include "sample_image/sample_image.h"
#include "vision/axes.h"
#include "vision/meanings.h"

namespace vkc::cli {
namespace {

using Painting = op::PaintImage;

bool has_image_input(const Model& model) {
  return std::ranges::any_of(model.inputs(), &TensorInfo::is_image);
}

bool shows_anything(const Meanings& meanings) {
  return meanings.detections || meanings.top_classes || !meanings.images.empty() || !meanings.classes.empty();
}

/// Scores for a row of classes become a list, and scores for each pixel a mask.
Result<Model> with_guessed_head(const Model& model) {
  const TensorInfo& output = model.outputs()[0];
  const Dims& dims = output.type.dims;
  const std::optional<int64_t> axis = output_channel_axis(model, 0);
  ProcessingOptions options;
  if (axis && dims[*axis] != 1 && element_count(dims) == dims[*axis]) {
    options.head.top_k = 5;
  } else if (axis && dims.size() == 4 && dims[*axis] != 3 && one_picture(dims, axis)) {
    options.head.pictures.palette = true;
    fmt::print("showing {} as {}\n", in_quotes(output.name), dims[*axis] == 1 ? "a matte" : "classes");
  } else {
    return invalid(
        "output {} of shape {} is not plainly a mask or a row of classes; say what it is with --add-detect, "
        "--add-image, --add-argmax or --add-top-k",
        in_quotes(output.name), to_string(dims));
  }
  return with_processing(model, options);
}

/// The same with two more outputs: the matrix and the region of the tensor that it first makes of the frame.
/// A blob does not keep its ImageMapping, but its graph has all that went into it.
struct Placed {
  Model model;
  std::optional<op::Framing> framing = {};
};

Result<Placed> with_placement(const Model& model) {
  Graph graph = ModelAccess::graph(model);
  const auto found = std::ranges::find_if(
      graph.nodes(), [](const Node& node) { return node.op.as<op::SampleImage>() != nullptr; });
  if (found == graph.nodes().end()) return Placed{model};
  const op::Framing framing = found->op.as<op::SampleImage>()->framing;
  const Dims frame = graph.type(found->inputs.back()).dims;
  VKC_ASSIGN(const ValueIds placed, graph.add_node(op::PlaceImage{framing, frame[1], frame[0]},
                                                   {found->inputs.begin(), found->inputs.end() - 1}));
  VKC_TRY(graph.add_output("matrix of the frame", placed[0]));
  VKC_TRY(graph.add_output("region of the frame", placed[1]));
  return Placed{ModelAccess::create(std::move(graph)), framing};
}

/// Builds a Show from the outputs of a call.
class Stage {
 public:
  Stage(const Model& model, const Placed& placed) : model_(model), show_{model} {
    std::vector<Value> inputs;
    for (const TensorInfo& input : model.inputs()) {
      inputs.push_back(builder_.input(input));
      if (input.is_image && !frame_.valid()) frame_ = inputs.back();
    }
    outputs_ = builder_.call(placed.model, inputs);
    if (const std::optional<op::Framing>& framing = placed.framing) {
      const size_t matrix = model.outputs().size();
      mapping_ = {frame_, outputs_[matrix], outputs_[matrix + 1], framing->width, framing->height};
    }
  }

  void add_image(size_t output) {
    const Graph& graph = ModelAccess::graph(model_);
    const Node* producer = graph.producer(graph.outputs()[output].id);
    const Painting* painting = producer != nullptr ? producer->op.as<Painting>() : nullptr;
    const Value image = outputs_[output];
    const bool is_rgba8 = image.dtype() == u8 && image.rank() == 3;
    if (painting != nullptr && painting->paint == Painting::Paint::palette) {
      set_picture(Show::Picture::tints_frame, covers_frame(image) ? image : as_rgba8(image, mapping_));
    } else if (painting != nullptr && image.rank() == 2 && model_.outputs()[output].name == "mask") {
      const bool has_classes = painting->finds_classes(graph.type(producer->inputs[Painting::data]).dtype);
      add_mask(has_classes ? cast(image, i32) : cast(image, f32) / painting->gain);
    } else {
      set_picture(Show::Picture::replaces_frame, is_rgba8 ? image : as_rgba8(image, std::nullopt));
    }
  }

  /// Classes with other than two sides longer than 1 are no map, and are not shown.
  void add_classes(size_t output) {
    Dims sides = outputs_[output].dims();
    std::erase(sides, Dim(1));
    if (sides.size() == 2) add_mask(reshape(outputs_[output], sides));
    if (sides.empty()) add_list(reshape(outputs_[output], {1}), builder_.vector({-1}));
  }

  void add(const DetectionOutputs& found, bool boxes_are_in_frame) {
    const Value boxes = cast(outputs_[found.boxes], f32);
    builder_.output(Show::boxes, boxes_are_in_frame || !mapping_ ? boxes : boxes_to_source(boxes, *mapping_));
    builder_.output("count", outputs_[found.count]);
    add_captions(Show::Captions::on_boxes, outputs_[found.labels], outputs_[found.scores], "count");
  }

  void add(const TopClassOutputs& best) {
    const auto first_row = [&](size_t output) {
      const Value rows = outputs_[output];
      return slice(reshape(rows, {element_count(rows.dims())}), 0, 0, rows.dims().back());
    };
    add_list(first_row(best.classes), first_row(best.probabilities));
  }

  /// An output NAME_next is the next value of the input NAME, as smooth_over_time() names them.
  void add_feedback() {
    for (const TensorInfo& input : model_.inputs()) {
      for (size_t i = 0; i < model_.outputs().size(); ++i) {
        if (model_.outputs()[i].name != input.name + "_next") continue;
        builder_.output(model_.outputs()[i], outputs_[i]);
        show_.stream_options.feedback.push_back({model_.outputs()[i].name, input.name});
      }
    }
  }

  bool has_picture() const { return show_.picture_kind != Show::Picture::none; }

  Result<Show> finish() {
    VKC_TRY(builder_.status());
    if (!has_picture() && show_.captions == Show::Captions::none)
      return invalid(
          "expected a map of classes to show, found other shapes; choose another head or --class-axis");
    VKC_ASSIGN(show_.model, compile(builder_));
    return show_;
  }

 private:
  bool covers_frame(const Value& x) const { return x.dim(0) == frame_.dim(0) && x.dim(1) == frame_.dim(1); }

  /// Floats are shown from 0 to 1.
  static Value as_rgba8(const Value& image, const std::optional<ImageMapping>& mapping) {
    return to_image(
        image.rank() == 3 ? unsqueeze(image, {0}) : image,
        {.scale = is_float(image.dtype()) ? 255.0 : 1.0, .layout = TensorLayout::nhwc, .mapping = mapping});
  }

  void add_mask(const Value& values) {
    set_picture(Show::Picture::tints_frame,
                covers_frame(values) || !mapping_ ? palette({values}) : palette({values}, *mapping_));
  }

  void set_picture(Show::Picture kind, const Value& image) {
    builder_.image_output(Show::picture, image);
    show_.picture_kind = kind;
  }

  /// A negative score is not written.
  void add_list(const Value& classes, const Value& scores) {
    add_captions(Show::Captions::in_list, classes, scores, Show::scores);
  }

  void add_captions(Show::Captions kind, const Value& labels, const Value& scores, const char* counted_by) {
    if (show_.captions != Show::Captions::none) return;
    builder_.output(Show::labels, cast(labels, i32));
    builder_.output(Show::scores, cast(scores, f32));
    show_.stream_options.draws = {{counted_by, Show::vertices_per_caption}};
    show_.captions = kind;
  }

  Model model_;
  Show show_;
  Builder builder_;
  Value frame_;
  ValueList outputs_;
  std::optional<ImageMapping> mapping_;
};

}  // namespace

Result<Show> make_show(const Model& model, ProcessingOptions options) {
  if (model.inputs().empty() || model.outputs().empty())
    return invalid("expected a model with an input for frames and an output to show, found none");
  if (has_image_input(model) && options.head.detector.family) {
    return invalid(
        "--add-detect cannot be added to a blob with an image input; give the ONNX file with all the flags");
  }
  // A detector that was compiled for a tensor gives boxes in that tensor's pixels.
  const bool boxes_are_in_frame = has_image_input(model) || options.head.detector.family;
  options.input.is_image |= !has_image_input(model);
  VKC_ASSIGN(Model processed, with_processing(model, options));
  if (!shows_anything(meanings_of(processed))) {
    VKC_ASSIGN(processed, with_guessed_head(processed));
  }

  const Meanings meanings = meanings_of(processed);
  VKC_ASSIGN(const Placed placed, with_placement(processed));
  Stage stage(processed, placed);
  if (meanings.detections) stage.add(*meanings.detections, boxes_are_in_frame);
  if (meanings.top_classes) stage.add(*meanings.top_classes);
  if (!meanings.images.empty()) stage.add_image(meanings.images[0]);
  for (size_t i = 0; i < meanings.classes.size() && !stage.has_picture(); ++i)
    stage.add_classes(meanings.classes[i]);
  stage.add_feedback();
  return stage.finish();
}

}  // namespace vkc::cli

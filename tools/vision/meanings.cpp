#include "vision/meanings.h"

#include "detect/detect.h"
#include "model/model_access.h"
#include "top_k/top_k.h"
#include "vision/axes.h"

namespace vkc::cli {
namespace {

std::optional<size_t> find_output(const Model& model, std::string_view name, bool (*has_kind)(DType)) {
  for (size_t i = 0; i < model.outputs().size(); ++i) {
    if (model.outputs()[i].name == name && has_kind(model.outputs()[i].type.dtype)) return i;
  }
  return std::nullopt;
}

const Dims& dims_of(const Model& model, size_t output) { return model.outputs()[output].type.dims; }

std::optional<DetectionOutputs> find_detections(const Model& model) {
  const auto boxes = find_output(model, "boxes", is_float), scores = find_output(model, "scores", is_float);
  const auto labels = find_output(model, "labels", is_integer),
             count = find_output(model, "count", is_integer);
  if (!boxes || !scores || !labels || !count) return std::nullopt;
  const Dims& rows = dims_of(model, *scores);
  if (rows.size() != 1 || dims_of(model, *labels) != rows || dims_of(model, *boxes) != Dims{rows[0], 4} ||
      element_count(dims_of(model, *count)) != 1)
    return std::nullopt;
  return DetectionOutputs{*boxes, *scores, *labels, *count};
}

std::optional<TopClassOutputs> find_top_classes(const Model& model) {
  const auto classes = find_output(model, "classes", is_integer);
  const auto probabilities = find_output(model, "probabilities", is_float);
  if (!classes || !probabilities || dims_of(model, *classes).empty() ||
      dims_of(model, *classes) != dims_of(model, *probabilities))
    return std::nullopt;
  return TopClassOutputs{*classes, *probabilities};
}

/// The length of what the last Detect or TopK chose from.
std::optional<Dim> classes_ranked(const Graph& graph) {
  std::optional<Dim> count;
  for (const Node& node : graph.nodes()) {
    if (node.op.as<op::Detect>() != nullptr) count = graph.type(node.inputs[op::Detect::scores]).dims[1];
    if (const auto* top_k = node.op.as<op::TopK>()) count = graph.type(node.inputs[0]).dims[top_k->axis];
  }
  return count;
}

}  // namespace

Meanings meanings_of(const Model& model) {
  Meanings meanings = {find_detections(model), find_top_classes(model)};
  std::optional<Dim> count;
  if (meanings.detections || meanings.top_classes) count = classes_ranked(ModelAccess::graph(model));
  for (size_t i = 0; i < model.outputs().size(); ++i) {
    const TensorInfo& output = model.outputs()[i];
    const std::optional<Dim> chosen_among = class_count(model, i);
    if (output.is_image) {
      meanings.images.push_back(i);
    } else if (chosen_among || (output.type.dtype == boolean && output.type.dims.size() >= 3)) {
      meanings.classes.push_back(i);
      if (!count) count = chosen_among;
    }
  }
  if (count && count->is_static()) meanings.class_count = count->value();
  return meanings;
}

}  // namespace vkc::cli

#include "processing/parameters.h"

#include <algorithm>
#include <cmath>

#include "detect/detect.h"
#include "model/model_access.h"
#include "paint_image/paint_image.h"
#include "reshape/reshape.h"
#include "sample_image/sample_image.h"

namespace vkc::cli {
namespace {

/// A crop may reach past the image, but one that goes much further was meant in pixels.
bool are_relative_crops(const Floats& edges) {
  for (size_t i = 0; i + 4 <= edges.size(); i += 4) {
    if (edges[i] >= edges[i + 2] || edges[i + 1] >= edges[i + 3]) return false;
  }
  return std::ranges::all_of(edges, [](double edge) { return std::abs(edge) <= 4; });
}

bool are_quarter_turns(const Floats& rotations) {
  return std::ranges::all_of(rotations, [](double degrees) { return std::fmod(degrees, 90) == 0; });
}

constexpr NumbersRule share_rule = {"a number from 0 to 1",
                                    [](const Floats& share) { return share[0] >= 0 && share[0] <= 1; }};

const NumbersRule* rule_for_operand(const Node& node, size_t operand) {
  if (const auto* sampling = node.op.as<op::SampleImage>()) {
    if (operand == 0 && sampling->framing.boxes_are_relative) return &relative_crop_rule;
    if (operand == 1) return &rotation_rule;
  }
  const bool is_share = (node.op.as<op::Detect>() != nullptr && operand == op::Detect::iou_threshold) ||
                        (node.op.as<op::PaintImage>() != nullptr && operand == op::PaintImage::opacity);
  return is_share ? &share_rule : nullptr;
}

ValueId before_reshaping(const Graph& graph, ValueId value) {
  const Node* node = graph.producer(value);
  const bool reshapes = node != nullptr && node->op.as<op::Reshape>() != nullptr;
  return reshapes ? before_reshaping(graph, node->inputs[0]) : value;
}

}  // namespace

const NumbersRule relative_crop_rule = {"two corners in fractions of the image, such as 0.25,0,0.75,1",
                                        are_relative_crops};
const NumbersRule rotation_rule = {"a multiple of 90", are_quarter_turns};

const NumbersRule* rule_for_input(const Model& model, size_t input) {
  const Graph& graph = ModelAccess::graph(model);
  for (const Node& node : graph.nodes()) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const NumbersRule* rule = rule_for_operand(node, i);
      if (rule != nullptr && before_reshaping(graph, node.inputs[i]) == graph.inputs()[input].id) return rule;
    }
  }
  return nullptr;
}

}  // namespace vkc::cli

#include "lower/layouts.h"

#include "concat/concat.h"
#include "conv/conv.h"
#include "map/map.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

void place_parts(const Node& concat, std::span<GpuTensor> tensors) {
  GpuTensor& whole = tensors[concat.outputs[0]];
  int64_t first_channel = 0;
  for (const ValueId input : concat.inputs) {
    GpuTensor& part = tensors[input];
    part.wanted_packed |= whole.wanted_packed;
    if (part.whole == nullptr) {
      part.whole = &whole;
      part.first_channel = first_channel;
    }
    first_channel += part.shape[1];
  }
}

bool is_pointwise(const op::Conv& conv, const Shape& weights) {
  return conv.groups == 1 && weights[2] * weights[3] == 1 && conv.window.strides == Ints{1, 1} &&
         conv.window.pads_begin == Dims{0, 0} && conv.window.pads_end == Dims{0, 0};
}

}  // namespace

void assign_layouts(const Graph& graph, std::span<GpuTensor> tensors) {
  const std::vector<int> uses = graph.use_counts();
  for (auto node = graph.nodes().rbegin(); node != graph.nodes().rend(); ++node) {
    const GpuTensor& output = tensors[node->outputs[0]];
    if (node->op.habits().reads_packed) tensors[node->inputs[0]].wanted_packed = true;
    if (node->op.as<op::Map>() != nullptr && output.wanted_packed) {
      for (const ValueId input : node->inputs) tensors[input].wanted_packed = true;
    }
    if (const auto* transpose = node->op.as<op::Transpose>()) {
      tensors[node->inputs[0]].wanted_channels_last = transpose->order == Ints{0, 2, 3, 1};
    }
    const auto* conv = node->op.as<op::Conv>();
    if (conv != nullptr && uses[node->inputs[0]] == 1 && is_pointwise(*conv, tensors[node->inputs[1]].shape))
      tensors[node->inputs[0]].mixed_slices = Extent::of(output.shape).slices();
    const auto* concat = node->op.as<op::Concat>();
    if (concat != nullptr && concat->joins_whole_planes(graph.types(node->inputs)))
      place_parts(*node, tensors);
  }
}

}  // namespace vkc

#include "lower/precision.h"

#include "map/map.h"

namespace vkc {
namespace {

bool is_any_of(const Node& node, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), node.op.name()) != names.end();
}

/// Whether rounding an input of `map` moves its result about as little. That rules out quotients and powers,
/// as in a normalisation, whose inputs also have the widest range.
bool keeps_scale(const op::Map& map) {
  using enum ScalarOp;
  const auto kept = {add, sub, mul, min, max, prelu, neg, abs, sigmoid, tanh, erf, softplus, cast};
  return std::find(kept.begin(), kept.end(), map.operation) != kept.end();
}

void mark_exact(const Node& node, std::span<GpuTensor> tensors) {
  const GpuTensor& output = tensors[node.outputs[0]];
  const auto* map = node.op.as<op::Map>();
  if (map == nullptr && !is_any_of(node, {"Reshape", "Transpose"})) return;
  const bool rounds = map != nullptr && map->operation == ScalarOp::cast && is_integer(output.dtype);
  if (rounds || output.must_be_exact) tensors[node.inputs[0]].must_be_exact = true;
}

void mark_halves(const Node& node, std::span<GpuTensor> tensors) {
  const GpuTensor& output = tensors[node.outputs[0]];
  const auto mark = [&](ValueId value) {
    GpuTensor& tensor = tensors[value];
    tensor.halves = tensor.can_be_packed() && !tensor.must_be_exact && Extent::of(tensor.shape).pixels() > 1;
  };
  const auto* map = node.op.as<op::Map>();
  if (is_any_of(node, {"Conv", "ConvTranspose"})) {
    if (!output.must_be_exact) mark(node.inputs[0]);
  } else if (output.halves && is_any_of(node, {"Pool", "Resize", "Slice", "Gather", "Pad", "Reshape"})) {
    mark(node.inputs[0]);
  } else if (output.halves && (map != nullptr ? keeps_scale(*map) : is_any_of(node, {"Concat"}))) {
    for (const ValueId input : node.inputs) {
      if (map == nullptr || tensors[input].shape == output.shape) mark(input);
    }
  }
}

}  // namespace

void assign_precisions(const Graph& graph, std::span<GpuTensor> tensors, bool halves) {
  for (auto node = graph.nodes().rbegin(); node != graph.nodes().rend(); ++node) {
    mark_exact(*node, tensors);
    if (halves) mark_halves(*node, tensors);
  }
}

}  // namespace vkc

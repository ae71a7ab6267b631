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
  for (const ValueId input : node.inputs) tensors[input].must_be_exact |= rounds || output.must_be_exact;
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
  const auto backwards = [&](const auto& visit) {
    std::for_each(graph.nodes().rbegin(), graph.nodes().rend(), visit);
  };
  backwards([&](const Node& node) { mark_exact(node, tensors); });
  if (!halves) return;
  // What is a feature map to one reader, but also a result or holds one, stays in fp32.
  std::vector<bool> holds_results(tensors.size());
  for (const NamedValue& output : graph.outputs()) holds_results[output.id] = true;
  backwards([&](const Node& node) {
    GpuTensor& output = tensors[node.outputs[0]];
    output.halves &= !holds_results[node.outputs[0]];
    if (!output.halves && is_any_of(node, {"Slice", "Gather"})) holds_results[node.inputs[0]] = true;
    mark_halves(node, tensors);
  });
  for (GpuTensor& part : tensors) {
    if (part.whole != nullptr && part.whole->halves && !part.halves) part.whole = nullptr;
  }
}

}  // namespace vkc

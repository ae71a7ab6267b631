#include "vision/axes.h"

#include "arg_reduce/arg_reduce.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "model/model_access.h"
#include "paint_image/paint_image.h"
#include "reshape/reshape.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "transpose/transpose.h"

namespace vkc::cli {
namespace {

using Axis = std::optional<int64_t>;
/// By ValueId.
using ChannelAxes = std::vector<Axis>;

bool is_convolution(const Node& node) {
  return node.op.as<op::Conv>() != nullptr || node.op.as<op::ConvTranspose>() != nullptr;
}

/// An axis survives a reshape when its size, and the number of elements before it, stay the same. One of
/// size 1 cannot be told from the batch.
Axis through_reshape(const Dims& from, const Dims& to, int64_t axis) {
  if (from[axis] == 1) return std::nullopt;
  const Dim before = element_count(std::span(from).first(axis));
  for (int64_t candidate = std::ssize(to) - 1; candidate >= 0; --candidate) {
    if (to[candidate] == from[axis] && element_count(std::span(to).first(candidate)) == before)
      return candidate;
  }
  return std::nullopt;
}

/// Where the channels of a node's inputs are in its first output.
Axis carried_axis(const Graph& graph, const Node& node, const ChannelAxes& axes) {
  const Dims& to = graph.type(node.outputs[0]).dims;
  Axis carried;
  for (const ValueId input : node.inputs) {
    const Axis axis = axes[input];
    if (!axis) continue;
    const Dims& from = graph.type(input).dims;
    if (const auto* transpose = node.op.as<op::Transpose>())
      return inverse_permutation(transpose->order)[*axis];
    if (node.op.as<op::Reshape>() != nullptr) return through_reshape(from, to, *axis);
    if (from.size() != to.size() || (carried && carried != axis)) return std::nullopt;
    carried = axis;
  }
  return carried;
}

Axis produced_axis(const Graph& graph, const Node& node, const ChannelAxes& axes) {
  if (is_convolution(node)) return 1;
  if (const auto* softmax = node.op.as<op::Softmax>()) {
    // A softmax over the pixels of each channel, as in a heat map, does not move the channels.
    return axes[node.inputs[0]].value_or(softmax->axis);
  }
  if (node.op.as<op::MatMul>() != nullptr) {
    const int64_t rank = std::ssize(graph.type(node.outputs[0]).dims);
    // In a picture it may as well mix columns, as resizing by matrices does.
    if (rank == 4 && axes[node.inputs[0]] != 3) return std::nullopt;
    return graph.constant(node.inputs[1]) != nullptr ? Axis(rank - 1) : std::nullopt;
  }
  return carried_axis(graph, node, axes);
}

bool is_convolved_as_channels(const Graph& graph, ValueId input, int64_t axis) {
  ChannelAxes axes(graph.value_count());
  axes[input] = axis;
  for (const Node& node : graph.nodes()) {
    if (is_convolution(node) && axes[node.inputs[0]]) return axes[node.inputs[0]] == 1;
    axes[node.outputs[0]] = carried_axis(graph, node, axes);
  }
  return false;
}

/// The one axis of `candidates` that passes `test`.
template <class Test>
Axis only(const Ints& candidates, const Test& test) {
  if (std::count_if(candidates.begin(), candidates.end(), test) != 1) return std::nullopt;
  return *std::find_if(candidates.begin(), candidates.end(), test);
}

/// NCHW or NHWC, from the sizes alone.
Axis picture_channel_axis(const Dims& dims) {
  const Ints ends = {1, 3};
  const auto other_end = [&](int64_t axis) -> const Dim& { return dims[4 - axis]; };
  const Dim& middle = dims[2];
  if (!middle.is_static()) return only(ends, [&](int64_t axis) { return dims[axis].is_static(); });
  if (const Axis beside_square = only(ends, [&](int64_t axis) { return other_end(axis) == middle; })) {
    return beside_square;
  }
  return only(ends, [&](int64_t axis) {
    return provably_less_equal(2 * dims[axis], middle) &&
           provably_less_equal(2 * dims[axis], other_end(axis));
  });
}

bool is_map(const Node* node, ScalarOp operation) {
  const auto* map = node != nullptr ? node->op.as<op::Map>() : nullptr;
  return map != nullptr && map->operation == operation;
}

/// The parts of a Concat are taken to be alike.
bool are_probabilities(const Graph& graph, ValueId value) {
  for (const Node* node = graph.producer(value); node != nullptr; node = graph.producer(node->inputs[0])) {
    if (const auto* softmax = node->op.as<op::Softmax>()) return !softmax->logarithm;
    if (is_map(node, ScalarOp::sigmoid)) return true;
    // Exporters spell out a softmax over an inner axis.
    if (is_map(node, ScalarOp::div)) return is_map(graph.producer(node->inputs[0]), ScalarOp::exp);
    const bool keeps_values = is_map(node, ScalarOp::cast) || node->op.as<op::Reshape>() != nullptr ||
                              node->op.as<op::Transpose>() != nullptr ||
                              node->op.as<op::Slice>() != nullptr || node->op.as<op::Concat>() != nullptr;
    if (!keeps_values) break;
  }
  return false;
}

}  // namespace

Axis input_channel_axis(const Model& model, size_t input, const Ints& channel_counts) {
  const Dims& dims = model.inputs()[input].type.dims;
  const int64_t rank = std::ssize(dims);
  Ints candidates;
  for (int64_t axis = 0; axis < rank; ++axis) {
    const bool usual_place = axis == rank - 1 || axis == 1 || (axis == 0 && rank == 3);
    const bool fits = !dims[axis].is_static() ||
                      std::count(channel_counts.begin(), channel_counts.end(), dims[axis].value()) > 0;
    if (usual_place && fits) candidates.push_back(axis);
  }
  if (candidates.size() == 1) return candidates[0];
  const Graph& graph = ModelAccess::graph(model);
  const Axis convolved = only(candidates, [&](int64_t axis) {
    return is_convolved_as_channels(graph, graph.inputs()[input].id, axis);
  });
  return convolved ? convolved : only(candidates, [&](int64_t axis) { return dims[axis].is_static(); });
}

std::optional<PictureAxes> one_picture(const Dims& dims, Axis channel_axis) {
  const int64_t rank = std::ssize(dims);
  if (rank != 3 && (rank != 4 || (dims[0].is_static() && dims[0] != 1))) return std::nullopt;
  if (channel_axis == rank - 3) return PictureAxes{rank - 3, rank - 2, rank - 1};
  if (channel_axis == rank - 1) return PictureAxes{rank - 1, rank - 3, rank - 2};
  return std::nullopt;
}

Axis output_channel_axis(const Model& model, size_t output) {
  const Dims& dims = model.outputs()[output].type.dims;
  Ints past_batch;
  for (int64_t axis = dims.size() > 1 ? 1 : 0; axis < std::ssize(dims); ++axis) past_batch.push_back(axis);
  if (past_batch.size() == 1) return past_batch[0];
  if (const Axis lone = only(past_batch, [&](int64_t axis) { return dims[axis] != 1; })) return lone;

  const Graph& graph = ModelAccess::graph(model);
  ChannelAxes axes(graph.value_count());
  for (const Node& node : graph.nodes()) axes[node.outputs[0]] = produced_axis(graph, node, axes);
  if (const Axis traced = axes[graph.outputs()[output].id]) return traced;
  return dims.size() == 4 ? picture_channel_axis(dims) : std::nullopt;
}

std::optional<Dim> class_count(const Model& model, size_t output) {
  const Graph& graph = ModelAccess::graph(model);
  const ValueId id = graph.outputs()[output].id;
  if (!is_integer(graph.type(id).dtype)) return std::nullopt;
  for (const Node* node = graph.producer(id); node != nullptr && !node->inputs.empty();
       node = graph.producer(node->inputs[0])) {
    const Dims& dims = graph.type(node->inputs[0]).dims;
    if (const auto* arg = node->op.as<op::ArgReduce>()) return dims[arg->axis];
    const auto* painting = node->op.as<op::PaintImage>();
    if (painting != nullptr && painting->reading == op::PaintImage::Reading::highest) return dims[1];
    // Exporters reshape, cast and resize the indices, all with nodes of one input.
    if (painting == nullptr && node->inputs.size() > 1) break;
  }
  return std::nullopt;
}

bool gives_probabilities(const Model& model, size_t output) {
  const Graph& graph = ModelAccess::graph(model);
  return are_probabilities(graph, graph.outputs()[output].id);
}

}  // namespace vkc::cli

#include "arg_reduce/arg_reduce.h"
#include "core/elements.h"
#include "map/map.h"
#include "paint_image/paint_image.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "reshape/reshape.h"
#include "resize/resize_axes.h"
#include "softmax/softmax.h"
#include "transpose/transpose.h"
#include "vkc/functions/elementwise.h"
#include "vkc/functions/layout.h"

namespace vkc {
namespace {

using op::ArgReduce;
using op::PaintImage;

/// More than any exporter puts between a resize and its argmax. It keeps the pass linear.
constexpr int most_nodes_between = 8;

/// A painting finds the first of the highest channels, so other rankings turn its small input round.
Value rank_in_painting(const ArgReduce& rank, Producer<PaintImage> resize) {
  if (rank.axis != 1 || resize.op.format != PaintImage::Format::words ||
      resize.op.reading != PaintImage::Reading::bilinear || resize.op.thresholds) {
    return {};
  }
  Value& data = resize.inputs[PaintImage::data];
  const Dim classes = data.dim(1);
  if (rank.last_of_ties && !classes.is_static()) return {};
  if (rank.kind == ArgReduce::Kind::min) data = -data;
  if (rank.last_of_ties) data = flip(data, 1);
  resize.op.reading = PaintImage::Reading::highest;
  const Value found = apply_merged(resize.origins, resize.op, resize.inputs);
  return cast(rank.last_of_ties ? (classes.value() - 1) - found : found, rank.index_type);
}

/// The axis of `from` that a reshape to `to` makes `axis`.
std::optional<int64_t> axis_before_reshape(const Dims& from, const Dims& to, int64_t axis) {
  const Dim outer = element_count(std::span(to).first(axis));
  for (int64_t i = 0; i < std::ssize(from); ++i) {
    if (from[i] == to[axis] && element_count(std::span(from).first(i)) == outer) return i;
  }
  return std::nullopt;
}

/// The axis of its input along which `node` leaves the winners of `rank` as they are, if there is one.
std::optional<int64_t> axis_before(const Node& node, const ArgReduce& rank, const Value& input,
                                   const Value& result) {
  if (const auto* transpose = node.op.as<op::Transpose>()) return transpose->order[rank.axis];
  if (node.op.as<op::Reshape>()) return axis_before_reshape(input.dims(), result.dims(), rank.axis);
  const auto* softmax = node.op.as<op::Softmax>();
  const auto* map = node.op.as<op::Map>();
  // The smallest probabilities may all be 0, however the scores differ.
  const bool keeps_order = softmax != nullptr && softmax->axis == rank.axis &&
                           (softmax->logarithm || rank.kind == ArgReduce::Kind::max);
  const bool widens = map != nullptr && map->operation == ScalarOp::cast && is_float(input.dtype()) &&
                      is_float(result.dtype()) && size_of(result.dtype()) >= size_of(input.dtype());
  return keeps_order || widens ? std::optional(rank.axis) : std::nullopt;
}

/// `rank` of `scores`, taken straight from the resize that those come from; empty if they come from none.
Value rank_at_resize(ArgReduce rank, const Value& scores, Origins between = {}, int depth = 0) {
  const Node* found = producer_node(scores);
  if (found == nullptr || found->inputs.empty() || depth > most_nodes_between) return {};
  if (found->op.as<op::Resize>()) return apply_merged(between, rank, {scores});
  if (auto painting = producer<PaintImage>(scores)) {
    merge_origins(painting->origins, between);
    return rank_in_painting(rank, *std::move(painting));
  }
  const Node node = *found;
  const Value input = inputs_of_producer(scores)[0];
  const std::optional<int64_t> axis = axis_before(node, rank, input, scores);
  if (!axis) return {};
  Dims dims = scores.dims();
  dims[std::exchange(rank.axis, *axis)] = 1;
  merge_origins(between, node.origins);
  const Value classes = rank_at_resize(rank, input, std::move(between), depth + 1);
  if (!classes.valid()) return {};
  return vkc::apply(node.op.as<op::Transpose>() ? node.op : Primitive(op::Reshape{dims}), {classes});
}

/// Whether each pixel of the picture is the same pixel of the data.
bool paints_in_place(const PaintImage& op, const Values& inputs) {
  const Dims& dims = inputs[PaintImage::data].dims();
  const std::optional<Tensor> matrix = inputs[PaintImage::matrix].constant();
  return matrix && to_doubles(*matrix) == Floats{1, 0, 0, 0, 1, 0} &&
         Dims{op.height, op.width, op.mapped_height, op.mapped_width} ==
             Dims{dims[2], dims[3], dims[2], dims[3]};
}

/// The same scores with their Resize last, where lowering lets a painting do it: a transpose or a new batch
/// axis goes first. Empty if they come from no Resize.
Value with_resize_last(const Value& scores, int depth = 0) {
  if (producer<op::Resize>(scores)) return scores;
  const Node* found = producer_node(scores);
  if (found == nullptr || found->inputs.empty() || depth > most_nodes_between) return {};
  const Node node = *found;
  const Value input = inputs_of_producer(scores)[0];
  const Dims& dims = scores.dims();
  const auto* transpose = node.op.as<op::Transpose>();
  const bool adds_batch = node.op.as<op::Reshape>() != nullptr && !dims.empty() && dims[0] == Dim(1) &&
                          std::ranges::equal(input.dims(), std::span(dims).subspan(1));
  const Value resized = transpose != nullptr || adds_batch ? with_resize_last(input, depth + 1) : Value();
  const auto resize = resized.valid() ? producer<op::Resize>(resized) : std::nullopt;
  if (!resize) return {};
  if (transpose == nullptr)
    return apply_as(resize->origins, with_batch_axis(resize->op), {unsqueeze(resize->inputs[0], {0})});
  return apply_as(resize->origins, with_axes_permuted(resize->op, transpose->order),
                  {apply_as(node.origins, node.op, resize->inputs)});
}

Value paint_resized_scores(PaintImage painting, Values inputs) {
  Value& data = inputs[PaintImage::data];
  const bool in_place = paints_in_place(painting, inputs);
  if (!in_place && producer<op::Resize>(data)) return {};
  data = in_place ? rank_at_resize({.axis = 1}, data) : with_resize_last(data);
  if (in_place) painting.reading = PaintImage::Reading::nearest;
  return data.valid() ? vkc::apply(painting, inputs) : Value();
}

Value rank_early(const Site& site) {
  if (const auto* rank = site.node.op.as<ArgReduce>()) return rank_at_resize(*rank, site.inputs[0]);
  const auto* painting = site.node.op.as<PaintImage>();
  if (painting == nullptr || painting->reading != PaintImage::Reading::highest) return {};
  return paint_resized_scores(*painting, site.inputs);
}

}  // namespace

Result<Graph> rank_while_resizing(const Graph& graph) { return rewrite(graph, rank_early); }

}  // namespace vkc

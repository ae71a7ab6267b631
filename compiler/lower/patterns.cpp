#include "lower/patterns.h"

#include <cmath>
#include <numeric>

#include "core/elements.h"
#include "fused/fused.h"
#include "gather/gather.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "passes/rewrite.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

/// Walks back from a value, and gathers the origins of the nodes that it passes.
class Matcher {
 public:
  const Origins& origins() const { return origins_; }

  template <class Op, class Test>
  Values inputs_of(const Value& value, const Test& test) {
    const auto node = producer<Op>(value);
    if (!node || !test(node->op)) return {};
    Origins earlier = node->origins;
    merge_origins(earlier, origins_);
    origins_ = std::move(earlier);
    return node->inputs;
  }
  Values map(const Value& value, ScalarOp operation) {
    return inputs_of<op::Map>(value, [&](const op::Map& map) { return map.operation == operation; });
  }
  Values row_mean(const Value& value) {
    return inputs_of<op::Reduce>(value, [&](const op::Reduce& reduce) {
      return reduce.kind == op::Reduce::Kind::mean && reduce.axes == Ints{value.rank() - 1};
    });
  }

  /// What `value` is a constant multiple of. `factor` is multiplied by that constant.
  Value unscaled(const Value& value, double& factor) {
    const auto node = producer<op::Map>(value);
    const bool divides = node && node->op.operation == ScalarOp::div;
    if (!node || (!divides && node->op.operation != ScalarOp::mul)) return value;
    for (size_t side = divides ? 1 : 0; side < 2; ++side) {
      const std::optional<double> number = uniform_value(node->inputs[side]);
      if (!number || !std::isnormal(*number) || node->inputs[1 - side].dims() != value.dims()) continue;
      factor *= divides ? 1 / *number : *number;
      return map(value, node->op.operation)[1 - side];
    }
    return value;
  }

 private:
  Origins origins_;
};

bool is_same(const Value& a, const Value& b) { return BuilderState::id(a) == BuilderState::id(b); }

bool is_square_of(Matcher& match, const Value& square, const Value& value) {
  if (const Values both = match.map(square, ScalarOp::mul); !both.empty())
    return is_same(both[0], value) && is_same(both[1], value);
  const Values power = match.map(square, ScalarOp::pow);
  return !power.empty() && is_same(power[0], value) && uniform_value(power[1]) == 2;
}

Value standardize(const Site& site) {
  const auto* last = site.node.op.as<op::Map>();
  if (last == nullptr || site.type.dtype != f32) return {};
  Matcher match;
  const Value& centred = site.inputs[0];
  const Values inverse =
      last->operation == ScalarOp::mul ? match.map(site.inputs[1], ScalarOp::div) : Values();
  const bool multiplies = !inverse.empty() && uniform_value(inverse[0]) == 1;
  if (!multiplies && last->operation != ScalarOp::div) return {};
  const Values root = match.map(multiplies ? inverse[1] : site.inputs[1], ScalarOp::sqrt);
  const Values sum = root.empty() ? root : match.map(root[0], ScalarOp::add);
  const std::optional<double> epsilon = sum.empty() ? std::nullopt : uniform_value(sum[1]);
  const Values squares = epsilon ? match.row_mean(sum[0]) : Values();
  if (!epsilon || squares.empty() || !is_square_of(match, squares[0], centred)) return {};
  const Values difference = match.map(centred, ScalarOp::sub);
  const Values averaged = difference.empty() ? difference : match.row_mean(difference[1]);
  if (averaged.empty() || !is_same(averaged[0], difference[0]) ||
      !op::Standardize::takes(to_shape(centred.dims())))
    return {};
  return apply_merged(match.origins(), op::Standardize{.epsilon = *epsilon}, averaged);
}

Value attend(const Site& site) {
  if (site.node.op.as<op::MatMul>() == nullptr || site.type.dtype != f32 ||
      !site.is_used_once(site.inputs[0]))
    return {};
  Matcher match;
  const Values scores = match.inputs_of<op::Softmax>(site.inputs[0], [&](const op::Softmax& softmax) {
    return !softmax.logarithm && softmax.axis == site.inputs[0].rank() - 1;
  });
  if (scores.empty()) return {};
  op::Attention attention;
  Values inputs = match.inputs_of<op::MatMul>(match.unscaled(scores[0], attention.scale),
                                              [](const auto&) { return true; });
  if (inputs.empty()) return {};
  for (Value& input : inputs) input = match.unscaled(input, attention.scale);
  inputs.push_back(site.inputs[1]);
  if (!op::Attention::takes(to_shape(inputs[0].dims()), to_shape(inputs[1].dims()),
                            to_shape(inputs[2].dims())))
    return {};
  return apply_merged(match.origins(), attention, inputs);
}

/// Which planes of `root`, [1, C, H, W], a value consists of. Its axes are those of `channels` and then the
/// plane's.
struct Picks {
  Value root;
  Tensor channels;
  Origins origins;
};

/// The sizes before those that make up a plane of `root`.
std::optional<Shape> leading_sizes(const Dims& dims, const Value& root) {
  const Shape shape = to_shape(dims);
  const Shape plane = {root.dim(2).value(), root.dim(3).value()};
  if (shape.size() >= 2 && std::equal(plane.begin(), plane.end(), shape.end() - 2))
    return Shape(shape.begin(), shape.end() - 2);
  if (!shape.empty() && shape.back() == element_count(plane)) return Shape(shape.begin(), shape.end() - 1);
  return std::nullopt;
}

/// What `op` does to the leading axes, if it leaves the planes whole.
std::optional<Primitive> on_leading_axes(const Primitive& op, const Dims& input, const Shape& result,
                                         size_t leading) {
  if (op.as<op::Reshape>() != nullptr) return op::Reshape{to_dims(result)};
  if (const auto* gather = op.as<op::Gather>())
    return std::cmp_less(gather->axis, leading) ? std::optional(op) : std::nullopt;
  if (const auto* transpose = op.as<op::Transpose>()) {
    for (size_t axis = leading; axis < input.size(); ++axis) {
      if (std::cmp_not_equal(transpose->order[axis], axis)) return std::nullopt;
    }
    return op::Transpose{
        Ints(transpose->order.begin(), transpose->order.begin() + static_cast<int64_t>(leading))};
  }
  op::Slice slice = *op.as<op::Slice>();
  for (size_t axis = leading; axis < input.size(); ++axis) {
    if (slice.steps[axis] != 1 || slice.sizes[axis] != input[axis]) return std::nullopt;
  }
  slice.starts.resize(leading);
  slice.steps.resize(leading);
  slice.sizes.resize(leading);
  return slice;
}

bool only_moves(const Primitive& op) {
  return op.as<op::Reshape>() != nullptr || op.as<op::Transpose>() != nullptr ||
         op.as<op::Slice>() != nullptr || op.as<op::Gather>() != nullptr;
}

bool is_one_image(const TensorType& type) {
  return is_float(type.dtype) && type.dims.size() == 4 && type.dims[0] == 1 &&
         element_count(to_shape(type.dims)) > 0;
}

/// Follows a node's first input back to the farthest single image whose planes stay whole.
std::optional<Picks> picks_of(const Node& node, const Values& inputs, const Dims& result, int steps_left) {
  if (!only_moves(node.op) || steps_left == 0) return std::nullopt;
  const Value& source = inputs[0];
  const Node* earlier = producer_node(source);
  std::optional<Picks> picks =
      earlier != nullptr ? picks_of(*earlier, inputs_of_producer(source), source.dims(), steps_left - 1)
                         : std::nullopt;
  if (!picks && is_one_image({source.dtype(), source.dims()})) {
    Ints all(source.dim(1).value());
    std::iota(all.begin(), all.end(), 0);
    if (const Result<Tensor> channels = make_tensor(i32, {1, std::ssize(all)}, all))
      picks = Picks{source, *channels};
  }
  const std::optional<Shape> leading = picks ? leading_sizes(result, picks->root) : std::nullopt;
  if (!picks || !leading) return std::nullopt;
  const std::optional<Primitive> op =
      on_leading_axes(node.op, source.dims(), *leading, picks->channels.shape().size());
  Tensors arguments = {picks->channels};
  if (const std::optional<Tensor> indices = inputs.size() > 1 ? inputs[1].constant() : std::nullopt)
    arguments.push_back(*indices);
  if (!op || arguments.size() != inputs.size()) return std::nullopt;
  const Result<Tensors> moved = evaluate(*op, arguments);
  if (!moved || (*moved)[0].shape() != *leading) return std::nullopt;
  picks->channels = (*moved)[0];
  merge_origins(picks->origins, node.origins);
  return picks;
}

Value pick_channels(const Site& site) {
  constexpr int longest_chain = 8;
  if (!only_moves(site.node.op) || !is_one_image(site.type)) return {};
  const std::optional<Picks> picks = picks_of(site.node, site.inputs, site.type.dims, longest_chain);
  // A run of channels is a view already.
  const Ints channels = picks ? to_ints(picks->channels) : Ints();
  const auto jumps = [](int64_t channel, int64_t next) { return next != channel + 1; };
  if (!picks || std::adjacent_find(channels.begin(), channels.end(), jumps) == channels.end()) return {};
  const Result<Tensor> indices = make_tensor(i32, {std::ssize(channels)}, channels);
  if (!indices) return {};
  return apply_as(picks->origins, op::Gather{1}, {picks->root, Builder::of(picks->root).constant(*indices)});
}

}  // namespace

Result<Graph> fuse_patterns(const Graph& graph, const Tuning& tuning) {
  return rewrite(graph, [&](const Site& site) {
    for (const auto rule : {standardize, attend, pick_channels}) {
      Value fused = rule != attend || tuning.fuses_attention ? rule(site) : Value();
      if (fused.valid()) return fused;
    }
    return Value();
  });
}

}  // namespace vkc

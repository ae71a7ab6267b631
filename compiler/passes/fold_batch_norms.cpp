#include <cmath>

#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/elements.h"
#include "map/map.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace vkc {
namespace {

/// y = x * scale + shift, for each channel.
struct Affine {
  Floats scale, shift;
};

/// One value for each channel, if `value` is a constant that varies along no other axis.
std::optional<Floats> per_channel(const Value& value, int64_t channels) {
  const std::optional<Tensor> tensor = value.constant();
  if (!tensor || tensor->size() != tensor->shape()[1]) return std::nullopt;
  if (tensor->size() == 1) return Floats(channels, to_doubles(*tensor)[0]);
  return tensor->size() == channels ? std::optional(to_doubles(*tensor)) : std::nullopt;
}

std::optional<Affine> as_affine(ScalarOp operation, Floats constant, bool constant_first) {
  const auto each = [&](double value) { return Floats(constant.size(), value); };
  if (!std::all_of(constant.begin(), constant.end(), [](double value) { return std::isfinite(value); })) {
    return std::nullopt;
  }
  if (operation == ScalarOp::add) return Affine{each(1), constant};
  if (operation == ScalarOp::mul) return Affine{constant, each(0)};
  if (operation == ScalarOp::sub && constant_first) return Affine{each(-1), constant};
  if (operation == ScalarOp::sub) {
    for (double& value : constant) value = -value;
    return Affine{each(1), constant};
  }
  if (operation != ScalarOp::div || constant_first) return std::nullopt;
  for (double& value : constant) value = 1 / value;
  return Affine{constant, each(0)};
}

/// The output channel of each element of a convolution's weights.
std::function<int64_t(int64_t)> weight_channels(const Primitive& op, const Shape& shape) {
  const int64_t taps = shape[2] * shape[3];
  const auto* transposed = op.as<op::ConvTranspose>();
  if (transposed == nullptr) return [filter = shape[1] * taps](int64_t i) { return i / filter; };
  const int64_t group_size = shape[0] / transposed->groups * shape[1] * taps;
  return [=, outputs = shape[1]](int64_t i) { return i / group_size * outputs + i / taps % outputs; };
}

/// `exact` in the type and shape of `like`, unless that type cannot hold some channel of it to half
/// precision: float16 overflows at 65504, and loses digits below 6e-5.
std::optional<Tensor> stored_faithfully(const Floats& exact, const Tensor& like, size_t channels,
                                        const std::function<int64_t(int64_t)>& channel_of) {
  const Result<Tensor> tensor = make_tensor(like.dtype(), like.shape(), exact);
  if (!tensor) return std::nullopt;
  const Floats stored = to_doubles(*tensor);
  Floats largest(channels);
  Floats worst_error(channels);
  for (int64_t i = 0; i < std::ssize(exact); ++i) {
    if (!std::isfinite(stored[i])) return std::nullopt;
    const int64_t channel = channel_of(i);
    largest[channel] = std::max(largest[channel], std::abs(exact[i]));
    worst_error[channel] = std::max(worst_error[channel], std::abs(stored[i] - exact[i]));
  }
  // Channels that batch norm has switched off underflow harmlessly, so each is judged beside a typical one.
  Floats sorted = largest;
  std::nth_element(sorted.begin(), sorted.begin() + std::ssize(sorted) / 2, sorted.end());
  for (size_t channel = 0; channel < channels; ++channel) {
    if (worst_error[channel] > 0x1p-11 * std::max(largest[channel], sorted[channels / 2]))
      return std::nullopt;
  }
  return *tensor;
}

std::optional<Tensor> folded_weights(const Primitive& op, const Tensor& weights, const Floats& scale) {
  const auto channel_of = weight_channels(op, weights.shape());
  Floats values = to_doubles(weights);
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] *= scale[channel_of(i)];
  return stored_faithfully(values, weights, scale.size(), channel_of);
}

std::optional<Tensor> folded_bias(const Tensor& bias, const Affine& affine) {
  Floats values = to_doubles(bias);
  for (size_t i = 0; i < values.size(); ++i) values[i] = values[i] * affine.scale[i] + affine.shift[i];
  return stored_faithfully(values, bias, values.size(), std::identity());
}

Value fold_into(const Site& site, ScalarOp operation, size_t side) {
  const Value& result = site.inputs[side];
  const Node* found = producer_node(result);
  if (found == nullptr || !(found->op.as<op::Conv>() || found->op.as<op::ConvTranspose>())) return {};
  const Node conv = *found;
  Values inputs = inputs_of_producer(result);
  const std::optional<Tensor> bias = inputs[2].constant();
  if (!site.is_used_once(result) || !bias || bias->size() == 0) return {};
  const std::optional<Floats> constant = per_channel(site.inputs[1 - side], bias->size());
  const std::optional<Affine> affine = constant ? as_affine(operation, *constant, side == 1) : std::nullopt;
  const std::optional<Tensor> new_bias = affine ? folded_bias(*bias, *affine) : std::nullopt;
  if (!affine || !new_bias) return {};

  BuilderState& state = *BuilderState::of(result);
  if (affine->scale != Floats(bias->size(), 1)) {
    const std::optional<Tensor> weights = inputs[1].constant();
    // Each fold copies the weights, however many nodes share them.
    if (!weights || !state.folding.spend(std::ssize(weights->bytes()))) return {};
    const std::optional<Tensor> new_weights = folded_weights(conv.op, *weights, affine->scale);
    if (!new_weights) return {};
    inputs[1] = state.value(state.graph.add_constant(*new_weights));
  }
  inputs[2] = state.value(state.graph.add_constant(*new_bias));
  return apply_merged(conv.origins, conv.op, inputs);
}

}  // namespace

Result<Graph> fold_batch_norms(const Graph& graph) {
  return rewrite(graph, [](const Site& site) -> Value {
    const auto* map = site.node.op.as<op::Map>();
    if (map == nullptr || site.inputs.size() != 2) return {};
    return fold_into(site, map->operation, site.inputs[0].constant() ? 1 : 0);
  });
}

}  // namespace vkc

#include "passes/narrow_weights.h"

#include <cmath>

#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/elements.h"
#include "core/errors.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "passes/rewrite.h"

namespace vkc {
namespace {

/// Smaller ones save little, and are the tables and anchors that must stay exact.
constexpr int64_t least_elements = 256;

/// The axis of a node's second input that runs along its output channels, if that input is a weight.
std::optional<int64_t> output_axis(const Site& site) {
  if (site.node.op.as<op::Conv>() != nullptr) return 0;
  if (site.node.op.as<op::ConvTranspose>() != nullptr) return 1;
  if (site.node.op.as<op::MatMul>() != nullptr) return site.inputs[1].rank() - 1;
  return std::nullopt;
}

struct Narrowed {
  Value value;
  double error = 0;
};

Result<Narrowed> narrow_tensor(Builder builder, const Tensor& weights, int64_t axis, DType type) {
  const Floats values = to_doubles(weights);
  const AxisSplit split = split_at(weights.shape(), axis);
  const auto channel = [&](size_t i) { return static_cast<int64_t>(i) / split.inner % split.length; };
  Floats scales(split.length, type == i8 ? 1e-30 : 1);
  for (size_t i = 0; type == i8 && i < values.size(); ++i)
    scales[channel(i)] = std::max<double>(scales[channel(i)], static_cast<float>(std::abs(values[i]) / 127));
  Floats stored(values.size());
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    stored[i] = type == i8 ? std::round(values[i] / scales[channel(i)]) : half_to_float(to_half(values[i]));
    error += std::pow(stored[i] * scales[channel(i)] - values[i], 2);
    norm += values[i] * values[i];
  }
  if (!std::isfinite(error)) return Narrowed();

  VKC_ASSIGN(const Tensor narrow, make_tensor(type, weights.shape(), stored));
  Value wide = apply(op::Map{ScalarOp::cast, f32}, {builder.constant(narrow)});
  if (type == i8) {
    Shape shape(weights.shape().size(), 1);
    shape[axis] = split.length;
    VKC_ASSIGN(const Tensor factors, make_tensor(f32, shape, scales));
    wide = apply(op::Map{ScalarOp::mul}, {wide, builder.constant(factors)});
  }
  return Narrowed{wide, norm > 0 ? std::sqrt(error / norm) : 0};
}

}  // namespace

Result<NarrowedGraph> narrow_weights(const Graph& graph, DType type) {
  NarrowedGraph result;
  Builder builder;
  BuilderState& state = BuilderState::of(builder);
  state.folds_constants = false;
  const Signature signature = graph.signature();
  Values inputs;
  for (const TensorInfo& input : signature.inputs) inputs.push_back(builder.input(input));
  const Values outputs = replay(state, graph, inputs, {}, [&](const Site& site) {
    const std::optional<int64_t> axis = output_axis(site);
    const std::optional<Tensor> weights = axis ? site.inputs[1].constant() : std::nullopt;
    if (!axis || !weights || weights->dtype() != f32 || weights->size() < least_elements) return Value();
    const Result<Narrowed> narrowed = narrow_tensor(builder, *weights, *axis, type);
    if (!narrowed) return state.fail(narrowed.status());
    if (!narrowed->value.valid()) return Value();
    ++result.tensors;
    if (narrowed->error > result.worst_error) {
      result.worst_error = narrowed->error;
      result.worst_origins = site.node.origins;
    }
    Values arguments = site.inputs;
    arguments[1] = narrowed->value;
    return vkc::apply(site.node.op, arguments);
  });
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(signature.outputs[i], outputs[i]);
  VKC_TRY(builder.status());
  result.graph = std::move(state.graph);
  return result;
}

}  // namespace vkc

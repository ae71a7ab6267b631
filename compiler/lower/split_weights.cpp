#include "lower/split_weights.h"

#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/errors.h"
#include "core/shapes.h"
#include "matmul/matmul.h"
#include "passes/rewrite.h"
#include "vkc/functions/layout.h"

namespace vkc {
namespace {

/// Which input holds the weights, and the axis of the output channels in them and in the result.
struct WeightCut {
  size_t input;
  int64_t axis, result_axis;
};

/// Laying weights out for a kernel pads them, and a product gets its fastest kernel only below half a
/// binding.
int64_t most_weights(int64_t max_buffer_bytes) {
  return std::min<int64_t>(max_buffer_bytes, INT32_MAX) / 4 * 7 / 16;
}

std::optional<WeightCut> find_weight_cut(const Graph& graph, const Node& node, int64_t most) {
  const auto is_large = [&](size_t input) {
    const Tensor* constant = graph.constant(node.inputs[input]);
    return constant != nullptr && constant->size() > most;
  };
  if (const auto* conv = node.op.as<op::Conv>(); conv != nullptr && conv->groups == 1 && is_large(1))
    return WeightCut{1, 0, 1};
  if (const auto* up = node.op.as<op::ConvTranspose>(); up != nullptr && up->groups == 1 && is_large(1))
    return WeightCut{1, 1, 1};
  if (node.op.as<op::MatMul>() == nullptr) return std::nullopt;
  const int64_t last = std::ssize(graph.type(node.inputs[0]).dims) - 1;
  if (is_large(1)) return WeightCut{1, last, last};
  return is_large(0) ? std::optional(WeightCut{0, last - 1, last - 1}) : std::nullopt;
}

/// Copies bytes, where folding a slice would take several times the memory.
Result<Tensor> channels_of(const Tensor& weights, int64_t axis, int64_t first, int64_t count) {
  Shape shape = weights.shape();
  const int64_t channels = std::exchange(shape[axis], count);
  VKC_ASSIGN(Tensor part, Tensor::zeros(weights.dtype(), shape));
  const int64_t step = element_count(std::span(shape).subspan(axis + 1)) * int64_t(size_of(weights.dtype()));
  const std::span<std::byte> bytes = part.mutable_bytes();
  for (int64_t block = 0; block * count * step < std::ssize(bytes); ++block)
    std::copy_n(&weights.bytes()[(block * channels + first) * step], count * step,
                &bytes[block * count * step]);
  return part;
}

Value in_parts(const Site& site, const Tensor& weights, const WeightCut& cut, int64_t most) {
  const int64_t channels = weights.shape()[cut.axis];
  // Parts that are whole planes are written straight into the result.
  const int64_t fitting = std::max<int64_t>(most / (weights.size() / channels), 1);
  const int64_t step = fitting < 4 ? fitting : fitting / 4 * 4;
  if (step >= channels) return {};
  Builder builder = BuilderState::of(site.inputs[0])->handle();
  Values parts;
  for (int64_t first = 0; first < channels; first += step) {
    const int64_t count = std::min(step, channels - first);
    Result<Tensor> part = channels_of(weights, cut.axis, first, count);
    if (!part) return fail(site.inputs[0], part.status());
    Values inputs = site.inputs;
    inputs[cut.input] = builder.constant(*std::move(part));
    if (inputs.size() > 2) inputs[2] = slice(inputs[2], 0, first, first + count);
    parts.push_back(vkc::apply(site.node.op, inputs));
  }
  return concat(parts, cut.result_axis);
}

}  // namespace

Result<Graph> split_large_weights(Graph graph, int64_t max_buffer_bytes) {
  const int64_t most = most_weights(max_buffer_bytes);
  const auto is_cut = [&](const Node& node) { return find_weight_cut(graph, node, most).has_value(); };
  if (std::ranges::none_of(graph.nodes(), is_cut)) return graph;
  return rewrite(graph, [&](const Site& site) {
    const std::optional<WeightCut> cut = find_weight_cut(graph, site.node, most);
    return cut ? in_parts(site, *graph.constant(site.node.inputs[cut->input]), *cut, most) : Value();
  });
}

}  // namespace vkc

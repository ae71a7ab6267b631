#include "arg_reduce/arg_reduce.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/errors.h"
#include "map/map.h"
#include "pad/pad.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "pool/pool.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize_axes.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

/// Whether transposing `dims` changes the order of the elements in memory.
bool moves_elements(const Dims& dims, Ints order) {
  std::erase_if(order, [&](int64_t axis) { return dims[axis] == 1; });
  return !std::is_sorted(order.begin(), order.end());
}

/// Transposes `value`, in one step with the Transpose that made it, if one did.
Value transposed(Value value, Ints order) {
  Origins earlier;
  if (auto inner = producer<op::Transpose>(value)) {
    order = permuted(inner->op.order, order);
    value = inner->inputs[0];
    earlier = std::move(inner->origins);
  }
  if (std::is_sorted(order.begin(), order.end())) return value;
  return apply_merged(earlier, op::Transpose{std::move(order)}, {value});
}

template <class Op>
Op with_axis_moved(Op op, const Ints& order) {
  op.axis = order[op.axis];
  return op;
}

bool commutes_with_transpose(const Primitive& op) {
  return op.as<op::Map>() || op.as<op::Concat>() || op.as<op::ArgReduce>() || op.as<op::Softmax>() ||
         op.as<op::Reduce>() || op.as<op::Pad>() || op.as<op::Slice>() || op.as<op::Resize>();
}

/// What does before a Transpose by `order` what `op` does after it. Needs commutes_with_transpose(op).
Primitive before_transpose(const Primitive& op, const Ints& order) {
  const Ints back = inverse_permutation(order);
  if (const auto* concat = op.as<op::Concat>()) return with_axis_moved(*concat, order);
  if (const auto* arg = op.as<op::ArgReduce>()) return with_axis_moved(*arg, order);
  if (const auto* softmax = op.as<op::Softmax>()) return with_axis_moved(*softmax, order);
  if (const auto* resize = op.as<op::Resize>()) return with_axes_permuted(*resize, back);
  if (const auto* pad = op.as<op::Pad>()) {
    return op::Pad{permuted(pad->before, back), permuted(pad->after, back), pad->mode};
  }
  if (const auto* slice = op.as<op::Slice>()) {
    return op::Slice{permuted(slice->starts, back), permuted(slice->steps, back),
                     permuted(slice->sizes, back)};
  }
  if (const auto* reduce = op.as<op::Reduce>()) {
    Ints axes = permuted(order, reduce->axes);
    std::sort(axes.begin(), axes.end());
    return op::Reduce{reduce->kind, axes};
  }
  return op;
}

/// What awaits a value, looking through the nodes that commute with a Transpose.
struct Downstream {
  bool window = false;  ///< A Conv or Pool, so the value is NCHW already.
  Ints transpose;       ///< The order of a Transpose, if there is one.
};

std::vector<Downstream> look_downstream(const Graph& graph) {
  std::vector<Downstream> found(graph.value_count());
  for (size_t i = graph.nodes().size(); i-- > 0;) {
    const Node& node = graph.nodes()[i];
    const Primitive& op = node.op;
    Downstream ahead;
    if (commutes_with_transpose(op)) ahead = found[node.outputs[0]];
    if (const auto* transpose = op.as<op::Transpose>()) ahead.transpose = transpose->order;
    if (op.as<op::Conv>() || op.as<op::ConvTranspose>() || op.as<op::Pool>()) ahead.window = true;
    for (const ValueId input : node.inputs) {
      found[input].window |= ahead.window;
      if (!ahead.transpose.empty()) found[input].transpose = ahead.transpose;
    }
  }
  return found;
}

/// The Transpose to sink: the first among the inputs that moves elements, or else any.
std::optional<Producer<op::Transpose>> leading_transpose(const Values& inputs) {
  std::optional<Producer<op::Transpose>> leader;
  for (const Value& input : inputs) {
    auto transpose = producer<op::Transpose>(input);
    if (!transpose) continue;
    if (moves_elements(transpose->inputs[0].dims(), transpose->op.order)) return transpose;
    leader = std::move(transpose);
  }
  return leader;
}

/// How many more Transposes would move elements if the one by `order` sank below the node.
int cost_of_sinking(const Site& site, const Ints& order, const Downstream& ahead) {
  const Ints back = inverse_permutation(order);
  int cost = moves_elements(site.type.dims, back) && ahead.transpose != back ? 1 : 0;
  for (const Value& input : site.inputs) {
    if (input.rank() == 0 || input.constant() || !moves_elements(input.dims(), back)) continue;
    const auto transpose = producer<op::Transpose>(input);
    cost += transpose && transpose->op.order == order ? -1 : 1;
  }
  return cost;
}

Value sink_below(const Site& site, const Downstream& ahead) {
  const auto leader = leading_transpose(site.inputs);
  if (!leader || ahead.window || cost_of_sinking(site, leader->op.order, ahead) > 0) return {};
  const Ints& order = leader->op.order;
  Values inputs = site.inputs;
  for (Value& input : inputs) {
    // Pad's fill value has no axes to move.
    if (input.rank() > 0) input = transposed(input, inverse_permutation(order));
  }
  return apply_as(leader->origins, leader->op, {vkc::apply(before_transpose(site.node.op, order), inputs)});
}

Value reshape_if_nothing_moves(const Site& site) {
  const auto* transpose = site.node.op.as<op::Transpose>();
  if (transpose == nullptr || moves_elements(site.inputs[0].dims(), transpose->order)) return {};
  return vkc::apply(op::Reshape{site.type.dims}, site.inputs);
}

/// The one input that is not a constant, or an empty value.
Value sole_variable(const Values& inputs) {
  const auto is_variable = [](const Value& input) { return !input.constant(); };
  if (std::count_if(inputs.begin(), inputs.end(), is_variable) != 1) return {};
  return *std::find_if(inputs.begin(), inputs.end(), is_variable);
}

Value hoist(const Site& site) {
  const auto* transpose = site.node.op.as<op::Transpose>();
  if (transpose == nullptr) return {};
  std::vector<Producer<op::Map>> chain;
  Value value = site.inputs[0];
  while (auto map = producer<op::Map>(value)) {
    if (!site.is_used_once(value)) return {};
    value = sole_variable(map->inputs);
    chain.push_back(*std::move(map));
  }
  if (!value.valid() || producer_node(value) != nullptr) return {};

  value = transposed(value, transpose->order);
  for (; !chain.empty(); chain.pop_back()) {
    Producer<op::Map>& map = chain.back();
    for (Value& input : map.inputs) input = input.constant() ? transposed(input, transpose->order) : value;
    value = apply_as(map.origins, map.op, map.inputs);
  }
  return value;
}

}  // namespace

Result<Graph> sink_transposes(const Graph& graph) {
  const std::vector<Downstream> downstream = look_downstream(graph);
  const auto sink = [&](const Site& site) -> Value {
    const Primitive& op = site.node.op;
    if (const auto* transpose = op.as<op::Transpose>()) return transposed(site.inputs[0], transpose->order);
    return commutes_with_transpose(op) ? sink_below(site, downstream[site.node.outputs[0]]) : Value();
  };
  VKC_ASSIGN(const Graph sunk, rewrite(graph, sink));
  return rewrite(sunk, reshape_if_nothing_moves);
}

Result<Graph> hoist_input_transposes(const Graph& graph) { return rewrite(graph, hoist); }

}  // namespace vkc

#include <cstring>
#include <unordered_map>

#include "broadcast/broadcast.h"
#include "common/reference.h"
#include "common/shape_rules.h"
#include "concat/concat.h"
#include "map/map.h"
#include "pad/pad.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "slice/slice.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

template <class T>
bool all_equal(const std::vector<T>& values, int number) {
  return std::all_of(values.begin(), values.end(), [&](const T& value) { return value == number; });
}

/// Whether `op` gives its first input back whenever the result has that input's type.
bool keeps_elements(const Primitive& op) {
  if (const auto* map = op.as<op::Map>())
    return map->operation == ScalarOp::cast || map->operation == ScalarOp::bit_cast;
  if (const auto* slice = op.as<op::Slice>())
    return all_equal(slice->starts, 0) && all_equal(slice->steps, 1);
  if (const auto* order = op.as<op::Transpose>())
    return std::is_sorted(order->order.begin(), order->order.end());
  if (const auto* resize = op.as<op::Resize>()) {
    return all_equal(resize->scales, 1) && resize->coordinates != op::Resize::Coordinates::tf_crop_and_resize;
  }
  return op.as<op::Reshape>() || op.as<op::Broadcast>() || op.as<op::Pad>() || op.as<op::Concat>() ||
         op.as<op::Reduce>();
}

/// The first input, if applying `op` to get a result of `type` would change nothing.
Value unchanged(const Primitive& op, const Values& inputs, const TensorType& type) {
  return keeps_elements(op) && has_type(inputs[0], type) ? inputs[0] : Value();
}

Value merge_reshapes(const Site& site) {
  const auto inner = producer<op::Reshape>(site.inputs[0]);
  if (!inner) return {};
  if (has_type(inner->inputs[0], site.type)) return inner->inputs[0];
  return apply_merged(inner->origins, site.node.op, inner->inputs);
}

Value merge_slices(const Site& site, op::Slice merged) {
  const auto inner = producer<op::Slice>(site.inputs[0]);
  if (!inner) return {};
  for (size_t axis = 0; axis < merged.steps.size(); ++axis) {
    merged.starts[axis] = inner->op.starts[axis] + merged.starts[axis] * inner->op.steps[axis];
    merged.steps[axis] = merged.sizes[axis] == 1 ? 1 : merged.steps[axis] * inner->op.steps[axis];
    if (std::abs(merged.steps[axis]) > max_elements) return {};
  }
  const Value same = unchanged(merged, inner->inputs, site.type);
  return same.valid() ? same : apply_merged(inner->origins, merged, inner->inputs);
}

Value drop_empty_parts(const Site& site, const op::Concat& concat) {
  Values parts = site.inputs;
  std::erase_if(parts, [&](const Value& part) { return part.dims()[concat.axis] == 0; });
  if (parts.empty() || parts.size() == site.inputs.size()) return {};
  return parts.size() == 1 ? parts[0] : vkc::apply(concat, parts);
}

Value drop_factor_of_one(const Site& site, ScalarOp operation) {
  if (operation != ScalarOp::mul && operation != ScalarOp::div) return {};
  const Value& a = site.inputs[0];
  const Value& b = site.inputs[1];
  if (has_type(a, site.type) && uniform_value(b) == 1) return a;
  return operation == ScalarOp::mul && has_type(b, site.type) && uniform_value(a) == 1 ? b : Value();
}

Value drop_broadcasts(const Site& site) {
  Values inputs = site.inputs;
  Types types = types_of(inputs);
  Origins origins;
  bool dropped = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto broadcast = producer<op::Broadcast>(inputs[i]);
    if (!broadcast) continue;
    types[i].dims = broadcast->inputs[0].dims();
    const Result<Dims> dims = broadcast_dims(types);
    if (dims && *dims == site.type.dims) {
      inputs[i] = broadcast->inputs[0];
      merge_origins(origins, broadcast->origins);
      dropped = true;
    }
    types[i].dims = inputs[i].dims();
  }
  return dropped ? apply_merged(origins, site.node.op, inputs) : Value();
}

/// Cuts each axis along which `tensor` only repeats itself to size 1.
Tensor without_repeats(Tensor tensor) {
  for (size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    if (tensor.shape()[axis] <= 1 || tensor.size() == 0) continue;
    const AxisSplit split = split_at(tensor.shape(), static_cast<int64_t>(axis));
    const size_t row = split.inner * size_of(tensor.dtype());
    const size_t block = split.length * row;
    bool repeats = true;
    for (auto at = tensor.bytes().begin(); repeats && at != tensor.bytes().end();
         at += static_cast<int64_t>(block)) {
      repeats = std::memcmp(&*at, &*at + row, block - row) == 0;
    }
    if (!repeats) continue;
    if (Result<Tensor> first = pick_along(tensor, static_cast<int64_t>(axis), {0}))
      tensor = *std::move(first);
  }
  return tensor;
}

/// Exporters expand per-channel constants to full size, which costs memory and keeps them out of epilogues.
Value shrink_constants(const Site& site) {
  const auto has_full_size = [&](const Value& input) {
    return !input.constant() && input.dims() == site.type.dims;
  };
  if (std::none_of(site.inputs.begin(), site.inputs.end(), has_full_size)) return {};
  Values inputs = site.inputs;
  bool shrunk = false;
  for (Value& input : inputs) {
    const std::optional<Tensor> constant = input.constant();
    if (!constant) continue;
    Tensor smaller = without_repeats(*constant);
    if (smaller.size() == constant->size()) continue;
    input = Builder::of(input).constant(std::move(smaller));
    shrunk = true;
  }
  return shrunk ? vkc::apply(site.node.op, inputs) : Value();
}

Value simplified(const Site& site) {
  const Primitive& op = site.node.op;
  if (Value same = unchanged(op, site.inputs, site.type); same.valid()) return same;
  if (op.as<op::Reshape>()) return merge_reshapes(site);
  if (const auto* slice = op.as<op::Slice>()) return merge_slices(site, *slice);
  if (const auto* concat = op.as<op::Concat>()) return drop_empty_parts(site, *concat);
  if (const auto* map = op.as<op::Map>()) {
    if (Value same = drop_factor_of_one(site, map->operation); same.valid()) return same;
    if (Value direct = drop_broadcasts(site); direct.valid()) return direct;
    return shrink_constants(site);
  }
  return {};
}

}  // namespace

Result<Graph> simplify(const Graph& graph) { return rewrite(graph, simplified); }

Result<Graph> merge_duplicates(const Graph& graph) {
  std::unordered_map<std::string, Value> seen;
  return rewrite(graph, [&](const Site& site) -> Value {
    if (site.inputs.empty()) return {};
    const Primitive& op = site.node.op;
    std::string key;
    for (const Value& input : site.inputs) key += std::to_string(BuilderState::id(input)) + ' ';
    Value& first = seen[key.append(op.name()) + to_string(op.attributes())];
    // Symbols are named by users, so equal text does not prove equal attributes.
    const Node* twin = producer_node(first);
    if (twin == nullptr || !(twin->op == op)) first = vkc::apply(op, site.inputs);
    return first;
  });
}

}  // namespace vkc

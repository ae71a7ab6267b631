// Feeding one model with what another found.
#include "broadcast/broadcast.h"
#include "builder/control_flow.h"
#include "common/shape_rules.h"
#include "concat/concat.h"
#include "cumulate/cumulate.h"
#include "gather/gather.h"
#include "model/model_access.h"
#include "pad/pad.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "vkc/heads.h"

namespace vkc {
namespace {

constexpr std::string_view call_name = "call_on_batch";
/// Each call has its own dispatches and its own copy of the weights on the GPU.
constexpr int64_t most_separate_calls = 32;

Dims with_first(Dims dims, const Dim& size) {
  if (!dims.empty()) dims[0] = size;
  return dims;
}

/// Gives a graph for a batch of 1 a batch of any size, if every node provably keeps the entries apart. A
/// value that differs between entries has the batch in place of a first axis of size 1.
class Rebatcher {
 public:
  explicit Rebatcher(Dim batch) : batch_(std::move(batch)) {}

  std::optional<Model> run(const Model& model) {
    const Graph& graph = ModelAccess::graph(model);
    Values values(graph.value_count());
    for (ValueId id = 0; id < std::ssize(values); ++id) {
      if (const Tensor* constant = graph.constant(id)) values[id] = builder_.constant(*constant);
    }
    const TensorInfo& input = model.inputs()[0];
    values[graph.inputs()[0].id] =
        builder_.input(input.name, input.type.dtype, with_first(input.type.dims, batch_));
    for (const Node& node : graph.nodes()) {
      const Values results = copy(node, permuted(values, Ints(node.inputs.begin(), node.inputs.end())),
                                  graph.types(node.outputs));
      if (results.empty()) return std::nullopt;
      for (size_t i = 0; i < results.size(); ++i) values[node.outputs[i]] = results[i];
    }
    for (const NamedValue& output : graph.outputs()) {
      if (!is_batched(values[output.id])) return std::nullopt;
      builder_.output(output.name, values[output.id]);
    }
    return ModelAccess::create(std::move(BuilderState::of(builder_).graph));
  }

 private:
  bool is_batched(const Value& value) const { return value.rank() > 0 && value.dim(0) == batch_; }

  /// Empty if the node might mix entries.
  Values copy(const Node& node, Values inputs, const Types& types) {
    if (!node.bodies.empty() || defined_symbol(node)) return {};
    BuilderState& state = BuilderState::of(builder_);
    state.origins = node.origins;
    const auto batched = [this](const Value& value) { return is_batched(value); };
    if (std::none_of(inputs.begin(), inputs.end(), batched)) return state.apply(node.op, inputs);

    const bool is_concat = node.op.as<op::Concat>() != nullptr;
    const bool any_may_vary =
        is_concat || node.op.name() == "Map" || (node.op.name() == "MatMul" && inputs[0].rank() > 2);
    if (!any_may_vary && std::any_of(inputs.begin() + 1, inputs.end(), batched)) return {};
    const std::optional<Primitive> op = any_may_vary ? node.op : for_batch(node.op);
    if (!op) return {};
    for (Value& input : inputs) {
      if (is_concat) input = broadcast_to(input, with_first(input.dims(), batch_));
    }
    Values results = state.apply(*op, inputs);
    // This finds the nodes that move, reduce or extend the first axis.
    for (size_t i = 0; i < results.size(); ++i) {
      const Dims& dims = types[i].dims;
      if (!is_batched(results[i]) || dims[0] != 1 || results[i].dims() != with_first(dims, batch_)) return {};
    }
    return results;
  }

  /// For a node whose first input alone is batched.
  std::optional<Primitive> for_batch(const Primitive& op) const {
    if (const auto* reshape = op.as<op::Reshape>()) return op::Reshape{with_first(reshape->dims, batch_)};
    if (const auto* broadcast = op.as<op::Broadcast>())
      return op::Broadcast{with_first(broadcast->dims, batch_)};
    if (const auto* slice = op.as<op::Slice>()) {
      Ints steps = slice->steps;
      steps[0] = 1;
      return op::Slice{slice->starts, steps, with_first(slice->sizes, batch_)};
    }
    if (const auto* resize = op.as<op::Resize>()) {
      using enum op::Resize::Coordinates;
      const bool shifts =
          resize->coordinates == tf_crop_and_resize || resize->coordinates == tf_half_pixel_for_nn;
      if (shifts || (!resize->scales.empty() && resize->scales[0] != 1)) return std::nullopt;
      op::Resize batched = *resize;
      batched.sizes[0] = batch_;
      return batched;
    }
    return keeps_entries_apart(op) ? std::optional(op) : std::nullopt;
  }

  static bool keeps_entries_apart(const Primitive& op) {
    if (const auto* softmax = op.as<op::Softmax>()) return softmax->axis != 0;
    if (const auto* cumulate = op.as<op::Cumulate>()) return cumulate->axis != 0;
    if (const auto* gather = op.as<op::Gather>()) return gather->axis != 0;
    constexpr auto names = std::to_array<std::string_view>(
        {"ArgReduce", "Conv", "ConvTranspose", "MatMul", "Pad", "Pool", "Reduce", "TopK", "Transpose"});
    return std::find(names.begin(), names.end(), op.name()) != names.end();
  }

  Dim batch_;
  Builder builder_;
};

/// A model that calls `model` once for each of `capacity` entries, of which the first `batch` are real.
Result<Model> one_call_each(const Model& model, const Dim& batch, const Dim& capacity) {
  if (!provably_less_equal(capacity, most_separate_calls)) {
    return unsupported(
        "the model must be called once for each entry, so expected at most {} entries, found up to {}; lower "
        "max_detections, or export the model with a symbolic batch",
        most_separate_calls, capacity.to_string());
  }
  Builder builder;
  const auto& [dtype, dims] = model.inputs()[0].type;
  const Value given = builder.input(model.inputs()[0].name, dtype, with_first(dims, batch));
  const Dims none(dims.size(), 0);
  const int64_t calls = std::max<int64_t>(capacity.value(), 1);
  const Value entries =
      apply(op::Pad{none, with_first(none, calls - batch)}, {given, builder.scalar(0, dtype)});
  std::vector<Values> parts(model.outputs().size());
  for (int64_t entry = 0; entry < calls; ++entry) {
    const ValueList results = builder.call(model, {slice(entries, 0, entry, entry + 1)});
    for (size_t i = 0; i < parts.size(); ++i)
      parts[i].push_back(results[i].rank() > 0 && results[i].dim(0) == 1 ? results[i]
                                                                         : unsqueeze(results[i], {0}));
  }
  for (size_t i = 0; i < parts.size(); ++i)
    builder.output(model.outputs()[i].name, first_along(concat(parts[i], 0), 0, batch));
  return compile(builder);
}

Result<Model> taking_batch(const Model& model, const Value& batch) {
  VKC_TRY(Builder::of(batch).status());
  if (model.inputs().size() != 1)
    return invalid("expected a model of one input, found {}; freeze the others", model.inputs().size());
  const Dims& dims = model.inputs()[0].type.dims;
  if (dims.empty() || dims[0] != 1 || batch.rank() == 0) return model;
  const Dim size = Dim::symbol("entries of the batch");
  if (std::optional<Model> batched = Rebatcher(size).run(model)) return *std::move(batched);
  return one_call_each(model, size,
                       bounds_of(batch.dim(0), BuilderState::of(batch)->counted->capacities).high);
}

}  // namespace

Value square_boxes(const Value& boxes, const Operand& scale) {
  if (boxes.rank() != 2 || differ(boxes.dim(1), 4)) {
    return refuse(boxes, "square_boxes", invalid("expected boxes [N, 4], found {}", to_string(boxes.dims())));
  }
  // Each corner moves along the way from its opposite, so that no slices are joined again.
  const Value corners = reshape(boxes, {boxes.dim(0), 2, 2});
  const Value outward = corners - flip(corners, 1);
  const Value side = maximum(abs(outward), abs(flip(outward, 2))) * scale;
  return reshape(corners + (sign(outward) * side - outward) * 0.5, boxes.dims());
}

ValueList call_on_batch(const Model& model, const Value& batch) {
  const Result<Model> callee = without_exceptions([&] { return taking_batch(model, batch); });
  if (!callee) refuse(batch, call_name, callee.status());
  return Builder::of(batch).call(callee ? *callee : model, {batch});
}

}  // namespace vkc

#include "passes/rewrite.h"

#include "core/elements.h"
#include "core/errors.h"

namespace vkc {
namespace {

/// Each merge copies its origins, so without a limit a long chain would take quadratic time.
constexpr size_t most_origins = 64;

std::vector<bool> live_values(const Graph& graph) {
  std::vector<bool> live(graph.value_count());
  for (const NamedValue& output : graph.outputs()) live[output.id] = true;
  for (size_t i = graph.nodes().size(); i-- > 0;) {
    const Node& node = graph.nodes()[i];
    if (std::none_of(node.outputs.begin(), node.outputs.end(), [&](ValueId id) { return live[id]; }))
      continue;
    for (const ValueId id : node.inputs) live[id] = true;
    for (const ValueId id : node.outputs) live[id] = true;
  }
  return live;
}

class Replayer {
 public:
  Replayer(BuilderState& builder, const Graph& graph)
      : builder_(builder), graph_(graph), old_uses_(graph.use_counts()), copies_(graph.value_count()) {}

  void bind(ValueId id, const Value& copy) {
    copies_[id] = copy;
    if (!copy.valid()) return;
    uses_.resize(builder_.graph.value_count());
    // A value that takes a second one's place trades that node's use for the uses of its result.
    int& uses = uses_[BuilderState::id(copy)];
    uses += uses == 0 ? old_uses_[id] : std::max(old_uses_[id] - 1, 0);
  }

  const Value& copy_of(ValueId id) {
    const Tensor* constant = graph_.constant(id);
    if (constant != nullptr && !copies_[id].valid()) bind(id, builder_.handle().constant(*constant));
    return copies_[id];
  }

  void copy(const Node& node, const SymbolValues& symbols, const Rule& rule) {
    Values inputs;
    for (const ValueId id : node.inputs) inputs.push_back(copy_of(id));
    if (rule && node.outputs.size() == 1 && builder_.status.ok()) {
      const TensorType& type = graph_.type(node.outputs[0]);
      builder_.origins = node.origins;
      const Value other = rule({node, inputs, type, uses_});
      builder_.origins.clear();
      if (has_type(other, type)) return bind(node.outputs[0], other);
    }
    const Values outputs = copy_node(builder_, node, inputs, symbols);
    for (size_t i = 0; i < outputs.size(); ++i) bind(node.outputs[i], outputs[i]);
  }

 private:
  BuilderState& builder_;
  const Graph& graph_;
  std::vector<int> old_uses_, uses_;
  Values copies_;
};

Result<Graph> replay_alone(const Graph& graph, const Types& input_types, const SymbolValues& symbols,
                           const Rule& rule) {
  Builder builder;
  Values inputs;
  for (size_t i = 0; i < input_types.size(); ++i) {
    inputs.push_back(builder.input(graph.inputs()[i].name, input_types[i].dtype, input_types[i].dims));
  }
  const Values outputs = replay(BuilderState::of(builder), graph, inputs, symbols, rule);
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(graph.outputs()[i].name, outputs[i]);
  VKC_TRY(builder.status());
  return std::move(BuilderState::of(builder).graph);
}

}  // namespace

bool Site::is_used_once(const Value& value) const {
  const ValueId id = BuilderState::id(value);
  return id < std::ssize(uses) && uses[id] == 1;
}

Result<Graph> rewrite(const Graph& graph, const Rule& rule) {
  Types input_types;
  for (const NamedValue& input : graph.inputs()) input_types.push_back(graph.type(input.id));
  return rebuild(graph, input_types, {}, rule);
}

Result<Graph> rebuild(const Graph& graph, const Types& input_types, const SymbolValues& symbols,
                      const Rule& rule) {
  VKC_ASSIGN(const Graph rewritten, replay_alone(graph, input_types, symbols, rule));
  // Once more, to leave behind what folding and the rule made dead.
  return replay_alone(rewritten, input_types, {}, {});
}

Values replay(BuilderState& builder, const Graph& graph, const Values& inputs, const SymbolValues& symbols,
              const Rule& rule) {
  Replayer replayer(builder, graph);
  for (size_t i = 0; i < inputs.size(); ++i) replayer.bind(graph.inputs()[i].id, inputs[i]);
  const std::vector<bool> live = live_values(graph);
  for (const Node& node : graph.nodes()) {
    if (live[node.outputs[0]]) replayer.copy(node, symbols, rule);
  }
  Values outputs;
  for (const NamedValue& output : graph.outputs()) outputs.push_back(replayer.copy_of(output.id));
  return outputs;
}

const Node* producer_node(const Value& value) {
  return value.valid() ? BuilderState::of(value)->graph.producer(BuilderState::id(value)) : nullptr;
}

Values inputs_of_producer(const Value& value) {
  Values inputs;
  for (const ValueId id : producer_node(value)->inputs) inputs.push_back(BuilderState::of(value)->value(id));
  return inputs;
}

Value apply_merged(const Origins& earlier, const Primitive& op, const Values& inputs) {
  Origins origins = earlier;
  if (origins.size() < most_origins) merge_origins(origins, BuilderState::of(inputs[0])->origins);
  return apply_as(std::move(origins), op, inputs);
}

Value apply_as(Origins origins, const Primitive& op, const Values& inputs) {
  BuilderState& builder = *BuilderState::of(inputs[0]);
  builder.origins.swap(origins);
  Value result = builder.apply(op, inputs)[0];
  builder.origins.swap(origins);
  return result;
}

bool has_type(const Value& value, const TensorType& type) {
  return value.valid() && value.dtype() == type.dtype && value.dims() == type.dims;
}

Types types_of(const Values& values) {
  Types types;
  for (const Value& value : values) types.push_back({value.dtype(), value.dims()});
  return types;
}

std::optional<double> uniform_value(const Value& value) {
  const std::optional<Tensor> tensor = value.constant();
  if (!tensor || tensor->size() == 0) return std::nullopt;
  const std::span<const std::byte> bytes = tensor->bytes();
  const std::span<const std::byte> rest = bytes.subspan(size_of(tensor->dtype()));
  if (!std::equal(rest.begin(), rest.end(), bytes.begin())) return std::nullopt;
  return to_doubles(*Tensor::borrow(tensor->dtype(), {}, bytes.first(size_of(tensor->dtype()))))[0];
}

}  // namespace vkc

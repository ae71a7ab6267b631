#include "passes/rewrite.h"

#include "builder/control_flow.h"
#include "control/control.h"
#include "control/require.h"
#include "core/elements.h"
#include "core/errors.h"

namespace vkc {
namespace {

/// Each merge copies its origins, so without a limit a long chain would take quadratic time.
constexpr size_t most_origins = 64;

Region whole_of(const Graph& graph) {
  Region region;
  for (const NamedValue& input : graph.inputs()) region.inputs.push_back(input.id);
  for (const NamedValue& output : graph.outputs()) region.outputs.push_back(output.id);
  return region;
}

/// Stands in for a body that is entered when its condition is `entered_on`, and that can only fail.
Result<Graph> failing_body(const Status& failure, const Origins& origins, bool entered_on,
                           const Values& arguments, const Types& results) {
  Builder builder;
  BuilderState& state = BuilderState::of(builder);
  state.origins = origins;
  Values inputs;
  for (TensorType& type : types_of(arguments))
    inputs.push_back(state.value(state.graph.add_parameter(std::to_string(inputs.size()), std::move(type))));
  const Value never = apply(op::Require{failure.message()}, {entered_on ? ~inputs[0] : inputs[0]});
  for (size_t i = 0; i < results.size(); ++i)
    builder.output(std::to_string(i), broadcast_to(cast(never, results[i].dtype), results[i].dims));
  if (!builder.status()) return failure;
  return std::move(state.graph);
}

class Replayer {
 public:
  Replayer(BuilderState& builder, const Graph& graph, SymbolValues symbols)
      : builder_(builder), graph_(graph), symbols_(std::move(symbols)), copies_(graph.value_count(), -1) {}

  Values run(const Region& region, const Values& inputs, const Rule& rule) {
    if (rule) old_uses_ = graph_.use_counts();
    for (size_t i = 0; i < inputs.size(); ++i) bind(region.inputs[i], inputs[i]);
    const std::vector<bool> live = live_values(graph_, region);
    for (const Node& node : std::span(graph_.nodes()).subspan(region.first_node)) {
      if (!live[node.outputs[0]]) continue;
      Origins outer = std::exchange(builder_.origins, node.origins);
      Values outputs = copy(node, rule);
      builder_.origins = std::move(outer);
      outputs.resize(node.outputs.size(), builder_.value(-1));
      for (size_t i = 0; i < outputs.size(); ++i) bind(node.outputs[i], outputs[i]);
    }
    Values outputs;
    for (const ValueId id : region.outputs) outputs.push_back(copy_of(id));
    return outputs;
  }

 private:
  void bind(ValueId id, const Value& copy) {
    copies_[id] = BuilderState::id(copy);
    if (!copy.valid() || old_uses_.empty()) return;
    uses_.resize(builder_.graph.value_count());
    // A value that takes a second one's place trades that node's use for the uses of its result.
    int& uses = uses_[BuilderState::id(copy)];
    uses += uses == 0 ? old_uses_[id] : std::max(old_uses_[id] - 1, 0);
  }

  Value copy_of(ValueId id) {
    const Tensor* constant = graph_.constant(id);
    if (constant != nullptr && copies_[id] < 0) bind(id, builder_.handle().constant(*constant));
    return builder_.value(copies_[id]);
  }

  Values copy(Node node, const Rule& rule) {
    Values inputs;
    for (const ValueId id : node.inputs) inputs.push_back(copy_of(id));
    if (!builder_.status) return {};
    if (const std::optional<std::string> symbol = defined_symbol(node)) {
      // The count may have become a constant, or its name be taken by an earlier copy.
      const Dim size =
          counted_size(inputs[0], substitute(node.op.as<op::Size>()->capacity, symbols_), *symbol);
      if (size != Dim::symbol(*symbol)) symbols_[*symbol] = size;
      return inputs;
    }
    const Result<Primitive> op = substitute(node.op, symbols_);
    if (!op) return {builder_.fail(op.status())};
    node.op = *op;
    if (!node.bodies.empty()) return copy_with_bodies(node, inputs);
    if (rule && node.outputs.size() == 1) {
      const TensorType type = new_types(graph_, node.outputs)[0];
      const Value other = rule({node, inputs, type, uses_});
      if (has_type(other, type)) return {other};
    }
    return builder_.apply(node.op, inputs);
  }

  Values copy_with_bodies(const Node& node, const Values& inputs) {
    const auto* loop = node.op.as<op::Loop>();
    const std::optional<double> holds = uniform_value(inputs[0]);
    if (holds && loop == nullptr)
      return replay(builder_, *node.bodies[*holds != 0 ? 0 : 1], inputs, symbols_);
    if (loop != nullptr && (holds == 0 || loop->limit == 0)) return skip_loop(node, inputs);
    // New sizes may break a body that is not meant for them. That is a fault only if the run enters it.
    bool may_put_off_fault = !holds && !symbols_.empty();
    Bodies bodies;
    for (const Body& body : node.bodies) {
      Result<Graph> copied =
          outline(builder_, *body, whole_of(*body), inputs, loop != nullptr ? loop->states : 0, symbols_);
      const bool is_broken = !copied && copied.status().code() != StatusCode::out_of_memory;
      if (is_broken && std::exchange(may_put_off_fault, false)) {
        const Types results = new_types(*body, whole_of(*body).outputs);
        copied = failing_body(copied.status(), node.origins, bodies.empty(), inputs, results);
      }
      if (!copied) {
        // The failure already names its own node.
        builder_.status = copied.status();
        return {};
      }
      bodies.push_back(std::make_shared<Graph>(*std::move(copied)));
    }
    return builder_.apply(node.op, inputs, bodies);
  }

  /// The outputs of a loop that never starts.
  Values skip_loop(const Node& node, const Values& inputs) const {
    Values outputs(inputs.begin(), inputs.begin() + node.op.as<op::Loop>()->states);
    const Types types = new_types(graph_, node.outputs);
    for (const TensorType& stack : std::span(types).subspan(outputs.size()))
      outputs.push_back(filled(inputs[0], stack.dims, 0, stack.dtype));
    return outputs;
  }

  Types new_types(const Graph& graph, const ValueIds& values) const {
    Types types = graph.types(values);
    for (TensorType& type : types) type.dims = substitute(type.dims, symbols_);
    return types;
  }

  BuilderState& builder_;
  const Graph& graph_;
  SymbolValues symbols_;
  std::vector<int> old_uses_, uses_;  ///< Only for a rule.
  ValueIds copies_;
};

bool has_dead_values(const Graph& graph) {
  std::vector<bool> live = live_values(graph, whole_of(graph));
  for (const NamedValue& input : graph.inputs()) live[input.id] = true;
  if (std::find(live.begin(), live.end(), false) != live.end()) return true;
  for (const Node& node : graph.nodes()) {
    for (const Body& body : node.bodies) {
      if (has_dead_values(*body)) return true;
    }
  }
  return false;
}

Result<Graph> replay_alone(const Graph& graph, const Types& input_types, const SymbolValues& symbols,
                           const Rule& rule) {
  Builder builder;
  BuilderState& state = BuilderState::of(builder);
  Values inputs;
  for (size_t i = 0; i < input_types.size(); ++i) {
    inputs.push_back(state.value(
        state.graph.add_parameter(graph.inputs()[i].name, input_types[i], graph.input_traits(i))));
  }
  const Values outputs = replay(state, graph, inputs, symbols, rule);
  for (size_t i = 0; i < outputs.size(); ++i)
    builder.output(TensorInfo{.name = graph.outputs()[i].name, .is_image = graph.is_image_output(i)},
                   outputs[i]);
  VKC_TRY(builder.status());
  return std::move(state.graph);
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
  VKC_ASSIGN(Graph rewritten, replay_alone(graph, input_types, symbols, rule));
  if (!has_dead_values(rewritten)) return rewritten;
  // Once more, to leave behind what folding and the rule made dead.
  return replay_alone(rewritten, input_types, {}, {});
}

Values replay(BuilderState& builder, const Graph& graph, const Values& inputs, const SymbolValues& symbols,
              const Rule& rule) {
  return Replayer(builder, graph, symbols).run(whole_of(graph), inputs, rule);
}

std::vector<bool> live_values(const Graph& graph, const Region& region) {
  std::vector<bool> live(graph.value_count());
  for (const ValueId id : region.outputs) live[id] = true;
  Symbols needed;
  for (size_t i = graph.nodes().size(); i-- > region.first_node;) {
    const Node& node = graph.nodes()[i];
    const std::optional<std::string> symbol = defined_symbol(node);
    const bool is_read =
        std::any_of(node.outputs.begin(), node.outputs.end(), [&](ValueId id) { return live[id]; });
    if (!is_read && !(symbol && needed.contains(*symbol))) continue;
    for (const ValueId id : node.inputs) live[id] = true;
    for (const ValueId id : node.outputs) live[id] = true;
    add_symbols(node, needed);
  }
  return live;
}

Result<Graph> outline(const BuilderState& outer, const Graph& graph, const Region& region,
                      const Values& arguments, size_t varying, const SymbolValues& symbols) {
  Builder builder;
  BuilderState& state = BuilderState::of(builder);
  state.counted = outer.counted;
  Values inputs;
  for (TensorType& type : types_of(arguments)) {
    const size_t index = inputs.size();
    const ValueId parameter = state.graph.add_parameter(std::to_string(index), std::move(type));
    const std::optional<Tensor> constant = index < varying ? std::nullopt : arguments[index].constant();
    inputs.push_back(constant ? builder.constant(*constant) : state.value(parameter));
  }
  const Values outputs = Replayer(state, graph, symbols).run(region, inputs, {});
  for (size_t i = 0; i < outputs.size(); ++i) builder.output(std::to_string(i), outputs[i]);
  VKC_TRY(builder.status());
  return std::move(state.graph);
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
  const Result<Tensor> first = Tensor::borrow(tensor->dtype(), {}, bytes.first(size_of(tensor->dtype())));
  if (first) return to_doubles(*first)[0];
  fail(value, first.status());
  return std::nullopt;
}

}  // namespace vkc

#include "cpu/interpreter.h"

#include "control/control.h"
#include "core/elements.h"
#include "core/errors.h"
#include "ir/symbols.h"
#include "passes/specialize.h"
#include "plan/repeats.h"

namespace vkc {
namespace {

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)) {}

  Status prepare(std::span<const Shape> input_shapes) override {
    VKC_ASSIGN(specialized_, specialize(*graph_, input_shapes));
    return {};
  }

  Status run(TensorSpan inputs, Tensors& outputs) override {
    VKC_ASSIGN(outputs, interpret(specialized_, inputs));
    // An input or a weight that comes straight out may be borrowed memory, which an output must outlive.
    for (Tensor& output : outputs) output.mutable_bytes();
    return {};
  }

 private:
  std::shared_ptr<const Graph> graph_;
  Graph specialized_;
};

/// What a graph shares with its bodies.
struct Run {
  const AfterNode& after;
  Repeats repeats = {};
};

Result<Tensors> run_graph(const Graph& graph, TensorSpan inputs, SymbolValues counts, Run& run);

bool holds(const Tensor& condition) { return to_ints(condition)[0] != 0; }

Status check_shape(const Tensor& found, const Dims& expected) {
  if (to_dims(found.shape()) == expected) return {};
  return invalid("expected shape {} from its body, found {}", to_string(expected), to_string(found.shape()));
}

Result<Tensors> run_loop(const op::Loop& loop, const Graph& body, Tensors arguments,
                         const SymbolValues& counts, Run& run) {
  Tensors stacks;
  for (const NamedValue& row : std::span(body.outputs()).subspan(loop.states)) {
    Dims dims = substitute(body.type(row.id).dims, counts);
    dims.insert(dims.begin(), loop.limit);
    if (!is_static(dims)) return invalid("expected numbers for a stack of rows, found {}", to_string(dims));
    VKC_ASSIGN(stacks.emplace_back(), Tensor::zeros(body.type(row.id).dtype, to_shape(dims)));
  }
  for (int64_t iteration = 0; holds(arguments[op::Loop::condition]); ++iteration) {
    if (iteration >= loop.limit.value()) return invalid("{}", op::past_loop_limit(iteration));
    if (iteration > 0 && !run.repeats.allow_another()) return run.repeats.status();
    VKC_ASSIGN(Tensors results, run_graph(body, arguments, counts, run));
    for (int64_t i = 0; i < loop.states; ++i) {
      VKC_TRY(check_shape(results[i], to_dims(arguments[i].shape())));
      arguments[i] = std::move(results[i]);
    }
    for (size_t i = 0; i < stacks.size(); ++i) {
      const Tensor& row = results[loop.states + i];
      VKC_TRY(check_shape(row, to_dims(std::span(stacks[i].shape()).subspan(1))));
      std::copy_n(row.bytes().data(), row.bytes().size(),
                  stacks[i].mutable_bytes().data() + iteration * row.bytes().size());
    }
  }
  arguments.resize(loop.states);
  arguments.insert(arguments.end(), stacks.begin(), stacks.end());
  return arguments;
}

Result<Tensors> run_node(const Node& node, const Tensors& operands, SymbolValues& counts, Run& run) {
  if (const std::optional<std::string> symbol = defined_symbol(node)) {
    const int64_t count = to_ints(operands[0])[0];
    const int64_t capacity = substitute(node.op.as<op::Size>()->capacity, counts).value();
    if (count < 0 || count > capacity) return invalid("{}", op::past_capacity(capacity));
    counts[*symbol] = count;
    return operands;
  }
  VKC_ASSIGN(const Primitive op, substitute(node.op, counts));
  if (!counts.empty() && !is_static(dims_in(op)))
    return invalid("for this data one of its sizes divides by zero");
  if (const auto* loop = op.as<op::Loop>()) return run_loop(*loop, *node.bodies[0], operands, counts, run);
  if (op.as<op::If>() != nullptr)
    return run_graph(*node.bodies[holds(operands[0]) ? 0 : 1], operands, counts, run);
  return evaluate(op, operands);
}

/// A node in a body may stand for the same source node as the one that holds the body.
Status naming(const Node& node, const Status& failure) {
  const std::string name = describe(node.op, node.origins);
  return failure.message().starts_with(name + ":") ? failure : failure.with_context(name);
}

/// `counts` has the sizes that the data has decided so far.
Result<Tensors> run_graph(const Graph& graph, TensorSpan inputs, SymbolValues counts, Run& run) {
  Tensors values(graph.value_count());
  std::vector<int> uses_left = graph.use_counts();
  const auto use = [&](ValueId id) {
    if (const Tensor* constant = graph.constant(id)) return *constant;
    return --uses_left[id] == 0 ? std::exchange(values[id], {}) : values[id];
  };
  for (size_t i = 0; i < inputs.size(); ++i) values[graph.inputs()[i].id] = inputs[i];
  for (const Node& node : graph.nodes()) {
    Tensors operands;
    for (const ValueId id : node.inputs) operands.push_back(use(id));
    Result<Tensors> results = without_exceptions([&] { return run_node(node, operands, counts, run); });
    if (!results) return naming(node, results.status());
    if (run.after) VKC_TRY(run.after(node, *results));
    for (size_t i = 0; i < node.outputs.size(); ++i) values[node.outputs[i]] = std::move((*results)[i]);
  }
  Tensors outputs;
  for (const NamedValue& output : graph.outputs()) outputs.push_back(use(output.id));
  return outputs;
}

}  // namespace

Result<Tensors> interpret(const Graph& graph, TensorSpan inputs, const AfterNode& after) {
  Run run = {after};
  return run_graph(graph, inputs, {}, run);
}

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Graph> graph) {
  return std::make_unique<CpuEngine>(std::move(graph));
}

}  // namespace vkc

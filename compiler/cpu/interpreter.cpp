#include "cpu/interpreter.h"

#include "core/errors.h"
#include "passes/specialize.h"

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

}  // namespace

Result<Tensors> interpret(const Graph& graph, TensorSpan inputs) {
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
    Result<Tensors> results = without_exceptions([&] { return evaluate(node.op, operands); });
    if (!results) return results.status().with_context(describe(node.op, node.origins));
    for (size_t i = 0; i < node.outputs.size(); ++i) values[node.outputs[i]] = std::move((*results)[i]);
  }
  Tensors outputs;
  for (const NamedValue& output : graph.outputs()) outputs.push_back(use(output.id));
  return outputs;
}

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Graph> graph) {
  return std::make_unique<CpuEngine>(std::move(graph));
}

}  // namespace vkc

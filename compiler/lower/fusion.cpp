#include "lower/fusion.h"

#include "arg_reduce/arg_reduce.h"
#include "map/map.h"
#include "paint_image/paint_image.h"
#include "resize/resampling.h"

namespace vkc {
namespace {

using Nodes = std::vector<const Node*>;

class Fuser {
 public:
  Fuser(const Graph& graph, std::span<GpuTensor> tensors)
      : graph_(graph), tensors_(tensors), uses_(graph.use_counts()), absorbed_(graph.nodes().size()) {}

  /// Works back from the outputs; a step runs where its last node stood.
  std::vector<Step> run() {
    std::vector<int> other_uses = uses_;
    for (const Node& node : graph_.nodes()) {
      const Node* resize = resize_within(node);
      if (resize != nullptr && --other_uses[node.inputs[0]] == 0) absorb(resize);
    }
    std::vector<Step> steps;
    for (size_t i = graph_.nodes().size(); i-- > 0;) {
      const Node& node = graph_.nodes()[i];
      if (absorbed_[i]) continue;
      steps.push_back(node.op.as<op::Map>() != nullptr ? grow_from(node) : kernel_step(node));
    }
    std::reverse(steps.begin(), steps.end());
    return steps;
  }

 private:
  /// The Resize that `reader` could do itself. It does, unless another reader needs the result stored.
  const Node* resize_within(const Node& reader) const {
    const Node* node = reader.inputs.empty() ? nullptr : graph_.producer(reader.inputs[0]);
    const auto* resize = node != nullptr ? node->op.as<op::Resize>() : nullptr;
    if (resize == nullptr) return nullptr;
    const auto* rank = reader.op.as<op::ArgReduce>();
    const auto* painting = reader.op.as<op::PaintImage>();
    const bool can = rank != nullptr ? ranks_resized(*rank, *resize, tensors_[node->inputs[0]].shape)
                                     : painting != nullptr && paints_resized(*painting, *resize);
    return can ? node : nullptr;
  }

  Step kernel_step(const Node& node) const {
    const Node* resize = resize_within(node);
    return {.kernel = &node, .resize = resize != nullptr && absorbed_[position(resize)] ? resize : nullptr};
  }

  Step grow_from(const Node& last) {
    Step step = {.maps = {&last}};
    // Casts may take no step of the program, so its length does not bound the search.
    constexpr size_t most_maps = 64;
    while (step.maps.size() < most_maps && absorb_a_map(step.maps)) {
    }
    for (const Node* candidate : private_producers(step.maps)) {
      if (!candidate->op.habits().takes_epilogue) continue;
      step.kernel = candidate;
      absorb(candidate);
      break;
    }
    return step;
  }

  bool absorb_a_map(Nodes& maps) {
    for (const Node* candidate : private_producers(maps)) {
      if (candidate->op.as<op::Map>() == nullptr) continue;
      Nodes larger = maps;
      larger.insert(std::lower_bound(larger.begin(), larger.end(), candidate), candidate);
      const Expression expression = expression_of(larger, tensors_);
      const std::vector<GpuTensor*> registers = tensor_inputs(expression);
      if (registers.size() > Program::max_tensors || !assemble(expression, registers)) continue;
      maps = std::move(larger);
      absorb(candidate);
      return true;
    }
    return false;
  }

  /// The nodes outside `maps`, latest first, whose result has their shape and is read by nothing else.
  Nodes private_producers(const Nodes& maps) const {
    ValueIds reads;
    for (const Node* map : maps) reads.insert(reads.end(), map->inputs.begin(), map->inputs.end());
    const Shape& shape = tensors_[maps.back()->outputs[0]].shape;
    Nodes producers;
    for (const ValueId value : reads) {
      const Node* producer = graph_.producer(value);
      if (producer == nullptr || producer->outputs.size() != 1 || tensors_[value].shape != shape) continue;
      if (std::binary_search(maps.begin(), maps.end(), producer)) continue;
      if (std::count(reads.begin(), reads.end(), value) == uses_[value]) producers.push_back(producer);
    }
    std::sort(producers.rbegin(), producers.rend());
    return producers;
  }

  size_t position(const Node* node) const { return node - graph_.nodes().data(); }
  void absorb(const Node* node) { absorbed_[position(node)] = true; }

  const Graph& graph_;
  std::span<GpuTensor> tensors_;
  std::vector<int> uses_;
  std::vector<bool> absorbed_;
};

}  // namespace

std::vector<Step> fuse(const Graph& graph, std::span<GpuTensor> tensors) {
  return Fuser(graph, tensors).run();
}

Status lower_resizing(const Step& step, GpuTensor& source, GpuCall& call) {
  const op::Resize& resize = *step.resize->op.as<op::Resize>();
  if (const auto* rank = step.kernel->op.as<op::ArgReduce>())
    return rank_resized(call, *rank, resize, source);
  return paint_resized(call, *step.kernel->op.as<op::PaintImage>(), resize, source);
}

Expression expression_of(const Nodes& maps, std::span<GpuTensor> tensors) {
  Expression expression;
  const auto argument_for = [&](ValueId value) -> Expression::Argument {
    const auto step =
        std::find_if(maps.begin(), maps.end(), [&](const Node* map) { return map->outputs[0] == value; });
    if (step != maps.end()) return {true, static_cast<size_t>(step - maps.begin())};
    std::vector<GpuTensor*>& inputs = expression.inputs;
    const size_t index = std::find(inputs.begin(), inputs.end(), &tensors[value]) - inputs.begin();
    if (index == inputs.size()) inputs.push_back(&tensors[value]);
    return {false, index};
  };
  for (const Node* map : maps) {
    const op::Map& op = *map->op.as<op::Map>();
    Expression::Step step = {op.operation, op.target, tensors[map->inputs.back()].dtype};
    for (const ValueId input : map->inputs) step.arguments.push_back(argument_for(input));
    expression.steps.push_back(std::move(step));
  }
  return expression;
}

}  // namespace vkc

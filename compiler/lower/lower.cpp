#include "lower/lower.h"

#include "conv/conv.h"
#include "core/text.h"
#include "gpu/pixels.h"
#include "lower/fusion.h"
#include "lower/jumps.h"
#include "lower/layouts.h"
#include "lower/patterns.h"
#include "lower/precision.h"
#include "lower/split_weights.h"
#include "map/map_gpu.h"
#include "padding/padding.h"
#include "plan/memory_planner.h"

namespace vkc {
namespace {

using Nodes = std::vector<const Node*>;

class Lowering {
 public:
  Lowering(const Graph& graph, PlanBuilder& plan, const LowerOptions& options)
      : graph_(graph), plan_(plan), options_(options) {
    for (ValueId value = 0; value < static_cast<ValueId>(graph.value_count()); ++value) {
      GpuTensor& tensor =
          tensors_.emplace_back(GpuTensor{graph.type(value).dtype, to_shape(graph.type(value).dims)});
      if (const Tensor* constant = graph.constant(value)) tensor.constant = *constant;
    }
  }

  Status run() {
    Plan& plan = plan_.plan();
    for (const auto& [name, value] : graph_.inputs()) {
      plan.inputs.push_back(input_port(tensors_[value], graph_.input_traits(plan.inputs.size()).is_image));
      plan.resources[plan.inputs.back().resource].name = "input " + in_quotes(name);
      VKC_TRY(plan_.status().with_context("input " + in_quotes(name)));
    }
    VKC_TRY(lower_nodes());
    for (const auto& [name, value] : graph_.outputs()) {
      plan_.describe(fmt::format("output {} -> {}", in_quotes(name), to_string(tensors_[value].shape)), {});
      plan.outputs.push_back(output_port(tensors_[value], graph_.is_image_output(plan.outputs.size())));
      VKC_TRY(plan_.status().with_context("output " + in_quotes(name)));
    }
    return {};
  }

 private:
  Result<std::vector<GpuTensor>> run_as_body(std::vector<GpuTensor> arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      arguments[i].whole = nullptr;
      tensors_[graph_.inputs()[i].id] = std::move(arguments[i]);
    }
    VKC_TRY(lower_nodes());
    std::vector<GpuTensor> results;
    for (const NamedValue& output : graph_.outputs()) results.push_back(tensors_[output.id]);
    return results;
  }

  Status lower_nodes() {
    assign_layouts(graph_, tensors_);
    assign_precisions(graph_, tensors_, options_.halves);
    for (const Step& step : fuse(graph_, tensors_)) {
      start_layer(step);
      VKC_TRY(lower_step(step));
    }
    plan_.start_layer(0, options_.tuning, false);
    return {};
  }

  /// A depthwise convolution and the pointwise one that may fuse with it are tuned as one layer.
  void start_layer(const Step& step) {
    const Node& first = step.kernel != nullptr ? *step.kernel : *step.maps.front();
    const ValueId result = (step.maps.empty() ? first : *step.maps.back()).outputs[0];
    std::string text = fmt::format("{} {} {} {} {}", first.op.name(), to_string(first.op.attributes()),
                                   step.maps.size(), tensors_[result].mixed_slices, options_.halves);
    for (const ValueId input : first.inputs) text += " " + to_string(tensors_[input].shape);
    const auto pair =
        first.inputs.empty() ? depthwise_layers_.end() : depthwise_layers_.find(first.inputs[0]);
    const std::uint64_t layer =
        pair != depthwise_layers_.end() ? pair->second : std::hash<std::string>()(text);
    const auto* conv = first.op.as<op::Conv>();
    if (conv != nullptr && conv->groups > 1 && tensors_[result].mixed_slices > 0)
      depthwise_layers_[result] = layer;
    const auto own = options_.layers.find(layer);
    layer_tuning_ = own != options_.layers.end() ? own->second : options_.tuning;
    // The sums may need more range than what the epilogue makes of them.
    layer_tuning_.half_arithmetic &= tensors_[first.outputs[0]].halves;
    plan_.start_layer(layer, layer_tuning_, options_.halves && !tensors_[first.outputs[0]].must_be_exact);
  }

  Status lower_step(const Step& step) {
    Sequel sequel;
    if (!step.maps.empty()) {
      sequel.expression = expression_of(step.maps, tensors_);
      sequel.result = &tensors_[step.maps.back()->outputs[0]];
    }
    if (step.kernel != nullptr) {
      const size_t first_dispatch = plan_.plan().dispatches.size();
      VKC_TRY(lower_kernel(step, step.maps.empty() ? nullptr : &sequel));
      if (sequel.taken.ok()) name_fused_dispatch(step, first_dispatch);
      name_deferred(step, first_dispatch);
      if (sequel.taken.ok()) return {};
    }
    if (step.maps.empty() || sequel.result->is_empty()) return {};
    const Node& first = *step.maps.front();
    if (step.kernel != nullptr) {
      plan_.plan().notes.push_back(
          fmt::format("{} is not fused into {}: {}", describe(first.op, first.origins),
                      describe(step.kernel->op, step.kernel->origins), sequel.taken.message()));
    }
    plan_.describe(label_of(step.maps), origins_of(step.maps));
    lower_expression(plan_, sequel.expression, *sequel.result);
    return plan_.status().with_context(describe(first.op, first.origins));
  }

  Status lower_kernel(const Step& step, Sequel* sequel) {
    const Node& node = *step.kernel;
    GpuCall call = {.plan = plan_, .sequel = sequel};
    for (const ValueId input : node.inputs) call.inputs.push_back(&tensors_[input]);
    for (const ValueId output : node.outputs) call.outputs.push_back(&tensors_[output]);
    const auto empty = [](const GpuTensor* tensor) { return tensor->is_empty(); };
    if (std::all_of(call.outputs.begin(), call.outputs.end(), empty)) return {};
    const Nodes nodes = step.resize != nullptr ? Nodes{step.resize, &node} : Nodes{&node};
    plan_.describe(label_of(nodes), origins_of(nodes));
    if (!node.bodies.empty()) {
      VKC_TRY(lower_with_bodies(node, call, [&](const Graph& body, std::vector<GpuTensor> arguments) {
        return Lowering(body, plan_, options_).run_as_body(std::move(arguments));
      }));
      return plan_.status().with_context(describe(node.op, node.origins));
    }
    const bool has_no_data = std::all_of(call.inputs.begin(), call.inputs.end(), empty);
    plan_.fail(has_no_data              ? make_constants(node)
               : step.resize != nullptr ? lower_resizing(step, tensors_[step.resize->inputs[0]], call)
                                        : node.op.lower(call));
    return plan_.status().with_context(describe(node.op, node.origins));
  }

  /// The result of a node that reads no element, such as a sum over nothing, follows from shapes alone.
  Status make_constants(const Node& node) {
    Tensors inputs;
    for (const ValueId input : node.inputs) {
      VKC_ASSIGN(inputs.emplace_back(), Tensor::zeros(tensors_[input].dtype, tensors_[input].shape));
    }
    VKC_ASSIGN(const Tensors outputs, evaluate(node.op, inputs));
    for (size_t i = 0; i < outputs.size(); ++i) tensors_[node.outputs[i]].constant = outputs[i];
    return {};
  }

  /// A step that left its work to its reader is named with that.
  void name_deferred(const Step& step, size_t first_dispatch) {
    std::vector<Dispatch>& dispatches = plan_.plan().dispatches;
    const auto earlier =
        step.kernel->inputs.empty() ? deferred_.end() : deferred_.find(step.kernel->inputs[0]);
    if (earlier != deferred_.end() && dispatches.size() > first_dispatch) {
      Origins origins = origins_of(earlier->second);
      merge_origins(origins, dispatches.back().origins);
      dispatches.back().origins = std::move(origins);
      dispatches.back().label.insert(0, "Conv+");
    }
    Nodes nodes = step.maps;
    nodes.insert(nodes.begin(), step.kernel);
    const ValueId result = nodes.back()->outputs[0];
    if (tensors_[result].depthwise) deferred_[result] = std::move(nodes);
  }

  void name_fused_dispatch(const Step& step, size_t first_dispatch) {
    Nodes nodes = step.maps;
    nodes.insert(nodes.begin(), step.kernel);
    for (Dispatch& dispatch : std::span(plan_.plan().dispatches).subspan(first_dispatch)) {
      dispatch.label = label_of(nodes);
      dispatch.origins = origins_of(nodes);
    }
  }

  std::string label_of(const Nodes& nodes) const {
    Words names;
    for (const Node* node : nodes) {
      const auto* map = node->op.as<op::Map>();
      names.emplace_back(map != nullptr ? name_of(map->operation) : node->op.name());
    }
    return join(names, "+") + " -> " + to_string(tensors_[nodes.back()->outputs[0]].shape);
  }

  static Origins origins_of(const Nodes& nodes) {
    Origins origins;
    for (const Node* node : nodes) merge_origins(origins, node->origins);
    return origins;
  }

  View output_view(GpuTensor& tensor) {
    View view = contiguous_view_of(plan_, tensor);
    if (plan_.plan().resources[view.resource].role != Resource::Role::constant) return view;
    View copied = plan_.allocate(tensor.shape);
    copy(plan_, view, copied);
    return copied;
  }

  HostTensor input_port(GpuTensor& tensor, bool is_image) {
    return share_with_host(
        tensor, is_image ? allocate_image_input(plan_, tensor) : allocate_view(plan_, tensor), is_image);
  }

  HostTensor output_port(GpuTensor& tensor, bool is_image) {
    const bool is_narrow = is_image && tensor.dtype != f32 && !tensor.is_empty();
    return share_with_host(tensor, is_narrow ? dense_pixels_of(plan_, tensor) : output_view(tensor),
                           is_image);
  }

  HostTensor share_with_host(const GpuTensor& tensor, const View& view, bool is_image) {
    plan_.plan().resources[view.resource].role = Resource::Role::host;
    return {tensor.dtype, tensor.shape, view.resource, view.start, is_image ? element_count(view.shape) : 0};
  }

  const Graph& graph_;
  PlanBuilder& plan_;
  const LowerOptions& options_;
  Tuning layer_tuning_;
  std::vector<GpuTensor> tensors_;
  std::map<ValueId, std::uint64_t> depthwise_layers_;
  std::map<ValueId, Nodes> deferred_;
};

Result<Plan> lower_static(const Graph& graph, const LowerOptions& options) {
  PlanBuilder builder(options.device, options.tuning, options.guards);
  VKC_ASSIGN(Graph fused, fuse_patterns(graph, options.tuning));
  VKC_ASSIGN(fused, split_large_weights(std::move(fused), options.device.max_buffer_bytes));
  VKC_TRY(Lowering(fused, builder, options).run());
  Plan& plan = builder.plan();
  for (Resource& resource : plan.resources) {
    if (options.guards && resource.guard_bytes > 0) resource.role = Resource::Role::host;
  }
  plan_memory(plan);
  return std::move(plan);
}

}  // namespace

Result<Plan> lower(const Graph& graph, const LowerOptions& options) {
  if (!depends_on_data(graph)) return lower_static(graph, options);
  VKC_ASSIGN(PaddedGraph padded, pad_to_capacity(graph));
  VKC_ASSIGN(Plan plan, lower_static(padded.graph, options));
  plan.ledger = plan.outputs.back();
  plan.outputs.pop_back();
  plan.faults = std::move(padded.faults);
  return plan;
}

}  // namespace vkc

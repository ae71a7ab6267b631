#include "checking/divergence.h"

#include <cmath>

#include "checking/tolerance.h"
#include "core/elements.h"
#include "core/errors.h"
#include "cpu/interpreter.h"
#include "model/model_access.h"
#include "passes/rewrite.h"
#include "passes/specialize.h"

namespace vkc::cli {
namespace {

/// Empty if the two agree. Rounding errors grow with the largest values, even in elements that are near 0.
std::string error_of(const Tensor& got, const Tensor& want) {
  const double share = want.dtype() == f16 ? 1e-2 : 1e-4;
  const Status close = check_close(got, want, {.absolute = 1e-5 + share * largest_magnitude(want)});
  if (close || got.shape() != want.shape()) return close.message();
  const std::vector<double> found = to_doubles(got), expected = to_doubles(want);
  double largest = 0;
  for (size_t i = 0; i < found.size(); ++i) largest = std::fmax(largest, std::abs(found[i] - expected[i]));
  return fmt::format("{}; the largest error is {:.3g}", close.message(), largest);
}

/// The GPU holds a float16 in 32 bits, which are rounded when it is read back. So the reference cannot have
/// quite the same inputs, and a discrete result may flip here and there.
bool rounding_explains(const Tensors& inputs, const Tensor& got, const Tensor& due) {
  const auto is_half = [](const Tensor& input) { return input.dtype() == f16; };
  if (got.shape() != due.shape() || std::none_of(inputs.begin(), inputs.end(), is_half)) return false;
  const double allowed = is_float(due.dtype()) ? 1e-2 * largest_magnitude(due) : 0;
  const std::vector<double> found = to_doubles(got), expected = to_doubles(due);
  size_t far = 0;
  for (size_t i = 0; i < found.size(); ++i) far += std::abs(found[i] - expected[i]) <= allowed ? 0 : 1;
  return far * 100 <= found.size();
}

ValueIds ids_of(const std::vector<NamedValue>& values) {
  ValueIds ids;
  for (const NamedValue& value : values) ids.push_back(value.id);
  return ids;
}

class Comparer {
 public:
  Comparer(Graph graph, TensorSpan inputs, const Runner& run)
      : graph_(std::move(graph)), inputs_(inputs), run_(run), outputs_(ids_of(graph_.outputs())) {
    for (const Node& node : graph_.nodes())
      results_.insert(results_.end(), node.outputs.begin(), node.outputs.end());
  }

  Result<Comparison> compare() {
    VKC_ASSIGN(const Tensors outputs, run_(ModelAccess::create(graph_), inputs_));
    VKC_ASSIGN(const Graph exposed, with_outputs(results_));
    VKC_ASSIGN(const Tensors reference, interpret(exposed, inputs_));
    want_ = by_value(reference);
    for (size_t i = 0; i < outputs.size(); ++i)
      comparison_.output_errors.push_back(error_of(outputs[i], want_[outputs_[i]]));

    // As outputs, the results cannot be fused away, which may hide a fault or outgrow the device.
    const Result<Tensors> unfused = run_(ModelAccess::create(exposed), inputs_);
    if (!unfused) comparison_.unchecked.push_back("each node on its own: " + unfused.status().message());
    const size_t agreeing = unfused ? judge_each_node(by_value(*unfused)) : graph_.nodes().size();
    const Words& errors = comparison_.output_errors;
    if (comparison_.fault || errors == Words(errors.size())) return comparison_;

    VKC_TRY(search_fused(agreeing));
    if (comparison_.fault) return comparison_;
    if (!comparison_.amplifier) return invalid("an output differs, though no node does; please report it");
    comparison_.unchecked.emplace_back("whether the nodes from there on are also right when fused");
    return comparison_;
  }

 private:
  /// The graph with other outputs, and only the nodes that those need.
  Result<Graph> with_outputs(const ValueIds& chosen) const {
    Graph extended = graph_;
    for (const ValueId id : chosen) {
      std::string name = std::to_string(id);
      // A name of the model's own may be in the way.
      while (!extended.add_output(name, id)) name += '_';
    }
    Builder builder;
    Values inputs;
    for (const auto& [name, type, default_value, is_image] : graph_.signature().inputs)
      inputs.push_back(builder.input(name, type.dtype, type.dims));
    const Values values = replay(BuilderState::of(builder), extended, inputs, {});
    for (size_t i = outputs_.size(); i < values.size(); ++i)
      builder.output(extended.outputs()[i].name, values[i]);
    VKC_TRY(builder.status());
    return rewrite(BuilderState::of(builder).graph, {});
  }

  /// Every value of the graph, given the nodes' results.
  Tensors by_value(const Tensors& results) const {
    Tensors values(graph_.value_count());
    for (ValueId id = 0; id < std::ssize(values); ++id) {
      if (const Tensor* constant = graph_.constant(id)) values[id] = *constant;
    }
    for (size_t i = 0; i < inputs_.size(); ++i) values[graph_.inputs()[i].id] = inputs_[i];
    for (size_t i = 0; i < results.size(); ++i) values[results_[i]] = results[i];
    return values;
  }

  /// Returns how many nodes come before the first that differs.
  size_t judge_each_node(const Tensors& got) {
    size_t agreeing = 0;
    for (const Node& node : graph_.nodes()) {
      const std::string error = first_error(node, got, pick(want_, node.outputs));
      if (error.empty()) {
        if (!comparison_.amplifier) ++agreeing;
        continue;
      }
      const std::optional<Tensors> due = reference_for(node, got);
      const std::string own_error = due ? first_error(node, got, *due) : comparison_.amplifier ? "" : error;
      if (!own_error.empty()) {
        comparison_.fault = {node.origins, own_error};
        break;
      }
      if (!comparison_.amplifier) comparison_.amplifier = {node.origins, error};
    }
    return agreeing;
  }

  /// What the node should give for the inputs that it really got, if it can run on its own.
  std::optional<Tensors> reference_for(const Node& node, const Tensors& got) const {
    for (const Attribute& attribute : node.op.attributes()) {
      const Dims* dims = std::get_if<Dims>(&attribute.values);
      if (dims != nullptr && !is_static(*dims)) return std::nullopt;
    }
    const Tensors inputs = pick(got, node.inputs);
    Result<Tensors> due = evaluate(node.op, inputs);
    if (!due) return std::nullopt;
    for (size_t i = 0; i < due->size(); ++i) {
      const Tensor& found = got[node.outputs[i]];
      if (rounding_explains(inputs, found, (*due)[i])) (*due)[i] = found;
    }
    return *std::move(due);
  }

  static Tensors pick(const Tensors& values, const ValueIds& ids) {
    Tensors picked;
    for (const ValueId id : ids) picked.push_back(values[id]);
    return picked;
  }

  static std::string first_error(const Node& node, const Tensors& got, const Tensors& want) {
    std::string error;
    for (size_t i = 0; i < want.size() && error.empty(); ++i) error = error_of(got[node.outputs[i]], want[i]);
    return error;
  }

  /// Halves the graph until it has the shortest start, within `count` nodes, that goes wrong when fused.
  Status search_fused(size_t count) {
    VKC_ASSIGN(comparison_.fault, run_start(count));
    comparison_.needs_fusion = comparison_.fault.has_value();
    for (size_t right = 0, wrong = count; comparison_.fault && right + 1 < wrong;) {
      const size_t middle = (right + wrong) / 2;
      VKC_ASSIGN(const std::optional<Difference> difference, run_start(middle));
      if (difference) comparison_.fault = difference;
      (difference ? wrong : right) = middle;
    }
    return {};
  }

  /// Runs the first `count` nodes, exposing only what the rest of the graph reads.
  Result<std::optional<Difference>> run_start(size_t count) const {
    std::vector<bool> is_read(graph_.value_count());
    for (const ValueId id : outputs_) is_read[id] = true;
    for (const Node& node : std::span(graph_.nodes()).subspan(count)) {
      for (const ValueId id : node.inputs) is_read[id] = true;
    }
    ValueIds exposed;
    for (const Node& node : std::span(graph_.nodes()).first(count)) {
      std::copy_if(node.outputs.begin(), node.outputs.end(), std::back_inserter(exposed),
                   [&](ValueId id) { return is_read[id]; });
    }
    if (exposed.empty()) return std::optional<Difference>();
    VKC_ASSIGN(Graph start, with_outputs(exposed));
    VKC_ASSIGN(const Tensors got, run_(ModelAccess::create(std::move(start)), inputs_));
    for (size_t i = 0; i < got.size(); ++i) {
      const std::string error = error_of(got[i], want_[exposed[i]]);
      if (!error.empty()) return std::optional(Difference{graph_.producer(exposed[i])->origins, error});
    }
    return std::optional<Difference>();
  }

  Graph graph_;
  TensorSpan inputs_;
  const Runner& run_;
  ValueIds outputs_, results_;
  Tensors want_;  ///< By value.
  Comparison comparison_;
};

}  // namespace

Result<Comparison> compare_with_reference(const Model& model, TensorSpan inputs, const Runner& run) {
  std::vector<Shape> shapes;
  for (const Tensor& input : inputs) shapes.push_back(input.shape());
  VKC_ASSIGN(Graph graph, specialize(ModelAccess::graph(model), shapes));
  return Comparer(std::move(graph), inputs, run).compare();
}

}  // namespace vkc::cli

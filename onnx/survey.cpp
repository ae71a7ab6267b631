#include "survey.h"

#include <utility>

#include "core/text.h"
#include "node_order.h"
#include "operators/table.h"
#include "shape_arithmetic.h"

namespace vkc::onnx {
namespace {

/// Finds the faults that show without any tensor's type: operators, opsets and initialisers.
class Skimmer {
 public:
  explicit Skimmer(const ModelFile& file) : file_(file) {}

  Words faults_of(const FileNode& node) {
    visit(node, file_.graph, file_.opset, "");
    return std::exchange(faults_, {});
  }

 private:
  void visit(const FileNode& node, const FileGraph& graph, int64_t opset, const std::string& prefix) {
    const auto note = [&](const Status& status) {
      if (!status) faults_.push_back(status.with_context("node " + origin_of(node, prefix)).message());
    };
    const auto function = file_.functions.find(node.op);
    if (function == file_.functions.end()) {
      note(find_operator(node.op, opset).status());
    } else if (seen_functions_.insert(node.op).second) {
      const FileGraph& body = function->second.body;
      for (const FileNode& inner : body.nodes)
        visit(inner, body, function->second.opset, prefix + label_of(node) + '/');
    }
    for (const std::string& name : node.inputs) {
      const auto tensor = graph.initializers.find(name);
      if (tensor != graph.initializers.end())
        note(tensor->second.status().with_context("initialiser " + in_quotes(name)));
    }
    for (const auto& [name, attribute] : node.attributes) {
      const Subgraph* subgraph = std::get_if<Subgraph>(&attribute);
      if (subgraph == nullptr) continue;
      for (const FileNode& inner : (*subgraph)->nodes) visit(inner, **subgraph, opset, prefix);
    }
  }

  const ModelFile& file_;
  std::set<OperatorId> seen_functions_;
  Words faults_;
};

/// How well a tensor's type is known. A node's result is known no better than its inputs.
enum class Knowledge { exact, guessed, none };

/// Keeps the first of each line, and none that is among `known`.
void remove_repeats(Words& lines, const Words& known = {}) {
  std::set<std::string> seen(known.begin(), known.end());
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

class Surveyor {
 public:
  /// For a subgraph, `outer` surveys the graph around it, and `at_best` is how well it is known to be
  /// reached.
  Surveyor(const ModelFile& file, const FileGraph& graph, Builder& builder, Scope& scope, Survey& survey,
           const Surveyor* outer = nullptr, Knowledge at_best = Knowledge::exact)
      : file_(file),
        builder_(builder),
        scope_(scope),
        survey_(survey),
        importer_(file, builder),
        skimmer_(file),
        outer_(outer),
        at_best_(at_best) {
    step_.initializers = graph.initializers;
    for (const FileInput& input : graph.inputs) {
      if (!scope.values.contains(input.name) && !step_.initializers.contains(input.name))
        knowledge_[input.name] = Knowledge::none;
    }
  }

  /// False if the nodes have no order.
  bool visit_all(const FileGraph& graph) {
    const Result<std::vector<const FileNode*>> nodes = sorted_nodes(graph);
    if (!nodes) {
      survey_.problems.push_back(nodes.status().message());
      for (const FileNode& node : graph.nodes) survey_.unchecked_nodes.push_back(origin_of(node, ""));
      return false;
    }
    for (const FileNode* node : *nodes) visit(*node);
    return true;
  }

  void visit(const FileNode& node) {
    Knowledge given = at_best_;
    for (const std::string& name : names_read_by(node)) given = std::max(given, knowledge_of(name));
    step_.nodes = {node};
    const Status status = given == Knowledge::none ? Status() : import_step();
    if (given == Knowledge::exact && status) return;

    for (const std::string& name : names_read_by(node)) keep(name);
    const bool is_at_fault = report(node, given, status);
    if (!status || given == Knowledge::none) visit_subgraphs(node);
    // A node that does not take the guess shows it to be wrong, and would make all that follow fail too.
    const bool guess_holds = status || is_at_fault || status.code() == StatusCode::unsupported;
    const bool can_go_on = given != Knowledge::none && guess_holds && (status || stand_in_for(node));
    for (const std::string& name : node.outputs) {
      if (!name.empty()) knowledge_[name] = can_go_on ? Knowledge::guessed : Knowledge::none;
    }
  }

  void finish() {
    step_.nodes.clear();
    for (const std::string& name : file_.graph.outputs) {
      if (knowledge_of(name) != Knowledge::exact) continue;
      step_.outputs = {name};
      if (const Status found = import_step(); !found) survey_.problems.push_back(found.message());
      keep(name);
    }
  }

 private:
  Knowledge knowledge_of(const std::string& name) const {
    if (knowledge_.contains(name)) return knowledge_.at(name);
    return is_inherited(name) ? outer_->knowledge_of(name) : Knowledge::exact;
  }

  bool is_inherited(const std::string& name) const {
    return outer_ != nullptr && !scope_.values.contains(name) && !step_.initializers.contains(name);
  }

  /// Importing a node stops at the first failure in its subgraphs. What depends on their inputs stays
  /// unchecked.
  void visit_subgraphs(const FileNode& node) {
    const bool is_if = node.attributes.contains("then_branch") && !node.inputs.empty();
    const bool is_guess = is_if && knowledge_of(node.inputs[0]) != Knowledge::exact;
    const std::string_view skipped = is_if && !is_guess ? branch_not_taken(node.inputs[0]) : "";
    for (const auto& [name, attribute] : node.attributes) {
      const Subgraph* subgraph = std::get_if<Subgraph>(&attribute);
      if (subgraph == nullptr || name == skipped) continue;
      Scope scope = {
          .opset = scope_.opset, .depth = scope_.depth + 1, .outer_graph = &step_, .outer = &scope_};
      Surveyor(file_, **subgraph, builder_, scope, survey_, this, is_guess ? Knowledge::guessed : at_best_)
          .visit_all(**subgraph);
    }
  }

  /// Empty if the run decides.
  std::string_view branch_not_taken(const std::string& condition) const {
    const std::optional<Value> value = value_of(condition);
    const std::optional<Dims> known = value && value->valid() ? known_dims(*value) : std::nullopt;
    if (!known || known->size() != 1 || !is_static(*known)) return {};
    return known->front() != 0 ? "else_branch" : "then_branch";
  }

  std::optional<Value> value_of(const std::string& name) const {
    if (is_inherited(name)) return outer_->value_of(name);
    return scope_.values.contains(name) ? scope_.values.at(name) : std::nullopt;
  }

  Status import_step() {
    importer_.import_graph(step_, scope_);
    return std::exchange(BuilderState::of(builder_).status, {});
  }

  /// Returns whether the node is certainly at fault.
  bool report(const FileNode& node, Knowledge given, const Status& status) {
    Words faults = skimmer_.faults_of(node);
    if (!status && std::count(faults.begin(), faults.end(), status.message()) == 0)
      (given == Knowledge::exact ? faults : survey_.suspicions).push_back(status.message());
    survey_.problems.insert(survey_.problems.end(), faults.begin(), faults.end());
    // A function's body is not imported past its first failure.
    if (faults.empty() || file_.functions.contains(node.op))
      survey_.unchecked_nodes.push_back(origin_of(node, ""));
    return !faults.empty();
  }

  /// Guesses that the outputs are like the first input, as most operators' are.
  bool stand_in_for(const FileNode& node) {
    const std::optional<Value> first = node.inputs.empty() ? std::nullopt : value_of(node.inputs[0]);
    for (const std::string& name : node.outputs) {
      if (first && !name.empty()) scope_.values[name] = first;
    }
    return first.has_value();
  }

  void keep(const std::string& name) {
    if (outer_ != nullptr) return;
    const std::optional<Value> value = value_of(name);
    if (value && value->valid() && !value->constant() && knowledge_of(name) == Knowledge::exact &&
        kept_.insert(name).second) {
      builder_.output(name, *value);
    }
  }

  const ModelFile& file_;
  Builder& builder_;
  Scope& scope_;
  Survey& survey_;
  GraphImporter importer_;
  Skimmer skimmer_;
  const Surveyor* outer_;
  Knowledge at_best_;
  FileGraph step_;  ///< The graph's initialisers, with one node or output at a time.
  std::map<std::string, Knowledge> knowledge_;
  std::set<std::string> kept_;
};

}  // namespace

void survey_graph(const ModelFile& file, Builder& builder, Scope& scope, Survey& survey) {
  Surveyor surveyor(file, file.graph, builder, scope, survey);
  if (surveyor.visit_all(file.graph)) surveyor.finish();
  // A failure in a subgraph is met again by each node around it.
  remove_repeats(survey.problems);
  remove_repeats(survey.suspicions, survey.problems);
}

}  // namespace vkc::onnx

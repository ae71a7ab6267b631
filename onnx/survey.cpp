#include "survey.h"

#include <utility>

#include "core/text.h"
#include "node_order.h"
#include "operators/table.h"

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

class Surveyor {
 public:
  Surveyor(const ModelFile& file, Builder& builder, Scope& scope, Survey& survey)
      : file_(file),
        builder_(builder),
        scope_(scope),
        survey_(survey),
        importer_(file, builder),
        skimmer_(file) {
    step_.initializers = file.graph.initializers;
    for (const FileInput& input : file.graph.inputs) {
      if (!scope.values.contains(input.name) && !step_.initializers.contains(input.name))
        knowledge_[input.name] = Knowledge::none;
    }
  }

  void visit(const FileNode& node) {
    Knowledge given = Knowledge::exact;
    for (const std::string& name : names_read_by(node)) given = std::max(given, knowledge_of(name));
    step_.nodes = {node};
    const Status status = given == Knowledge::none ? Status() : import_step();
    if (given == Knowledge::exact && status) return;

    for (const std::string& name : names_read_by(node)) keep(name);
    const bool is_at_fault = report(node, given, status);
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
    return knowledge_.contains(name) ? knowledge_.at(name) : Knowledge::exact;
  }

  std::optional<Value> value_of(const std::string& name) const {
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
    if (faults.empty()) survey_.unchecked_nodes.push_back(origin_of(node, ""));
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
  FileGraph step_;  ///< The main graph's initialisers, with one node or output at a time.
  std::map<std::string, Knowledge> knowledge_;
  std::set<std::string> kept_;
};

}  // namespace

void survey_graph(const ModelFile& file, Builder& builder, Scope& scope, Survey& survey) {
  const Result<std::vector<const FileNode*>> nodes = sorted_nodes(file.graph);
  if (!nodes) {
    survey.problems.push_back(nodes.status().message());
    for (const FileNode& node : file.graph.nodes) survey.unchecked_nodes.push_back(origin_of(node, ""));
    return;
  }
  Surveyor surveyor(file, builder, scope, survey);
  for (const FileNode* node : *nodes) surveyor.visit(*node);
  surveyor.finish();
}

}  // namespace vkc::onnx

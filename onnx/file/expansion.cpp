#include "file/expansion.h"

#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"

namespace vkc::onnx {
namespace {

struct Expansion {
  int64_t nodes = 0;
  int depth = 0;

  void add_inner(const Expansion& inner) {
    nodes += inner.nodes;
    depth = std::max(depth, inner.depth + 1);
  }
};

class ExpansionMeter {
 public:
  explicit ExpansionMeter(const ModelFile& file) : file_(file) {}

  Result<Expansion> measure(const FileGraph& graph, int depth) {
    if (depth > max_nesting) return too_deeply_nested();
    Expansion total;
    for (const FileNode& node : graph.nodes) {
      for (const auto& [name, attribute] : node.attributes) {
        const Subgraph* subgraph = std::get_if<Subgraph>(&attribute);
        if (subgraph == nullptr) continue;
        VKC_ASSIGN(const Expansion inner, measure(**subgraph, depth + 1));
        total.add_inner(inner);
      }
      if (file_.functions.contains(node.op)) {
        VKC_ASSIGN(const Expansion inner, measure_function(node.op, depth + 1));
        total.add_inner(inner);
      }
      if (++total.nodes > max_nodes) return too_many_nodes();
    }
    if (depth + total.depth > max_nesting) return too_deeply_nested();
    return total;
  }

 private:
  Result<Expansion> measure_function(const OperatorId& id, int depth) {
    const auto [entry, is_new] = functions_.try_emplace(id);
    if (is_new) {
      VKC_ASSIGN(entry->second, measure(file_.functions.at(id).body, depth));
    }
    if (entry->second) return *entry->second;
    return invalid("function {} is called from within itself; a function must not call itself, so use a Loop",
                   in_quotes(id.type));
  }

  const ModelFile& file_;
  std::map<OperatorId, std::optional<Expansion>> functions_;  ///< Empty while one is being measured.
};

}  // namespace

Status check_expansion(const ModelFile& file) { return ExpansionMeter(file).measure(file.graph, 0).status(); }

}  // namespace vkc::onnx

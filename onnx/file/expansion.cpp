#include "file/expansion.h"

#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"

namespace vkc::onnx {
namespace {

/// As much as a file without functions can hold.
constexpr int64_t max_inlined_bytes = INT32_MAX;

int64_t bytes_of(const Words& words) {
  int64_t bytes = std::ssize(words);
  for (const std::string& word : words) bytes += std::ssize(word);
  return bytes;
}

/// What each call of a function copies, at a byte for each letter or number. Tensors are shared.
int64_t bytes_of(const FileAttributes& attributes) {
  int64_t bytes = 0;
  for (const auto& [name, attribute] : attributes) {
    bytes += std::ssize(name) + 1;
    if (const auto* text = std::get_if<std::string>(&attribute)) bytes += std::ssize(*text);
    if (const auto* ints = std::get_if<Ints>(&attribute)) bytes += std::ssize(*ints);
    if (const auto* floats = std::get_if<Floats>(&attribute)) bytes += std::ssize(*floats);
    if (const auto* words = std::get_if<Words>(&attribute)) bytes += bytes_of(*words);
  }
  return bytes;
}

int64_t bytes_of(const FileNode& node) {
  return std::ssize(node.name) + bytes_of(node.inputs) + bytes_of(node.outputs) + bytes_of(node.attributes);
}

struct Expansion {
  int64_t nodes = 0;
  int64_t bytes = 0;
  int depth = 0;

  void add_inner(const Expansion& inner) {
    nodes += inner.nodes;
    bytes += inner.bytes;
    depth = std::max(depth, inner.depth + 1);
  }
};

class ExpansionMeter {
 public:
  explicit ExpansionMeter(const ModelFile& file) : file_(file) {}

  Result<Expansion> measure(const FileGraph& graph, int depth) {
    if (depth > max_nesting) return too_deeply_nested();
    Expansion total = {.bytes = bytes_of(graph.outputs)};
    for (const FileNode& node : graph.nodes) {
      for (const auto& [name, attribute] : node.attributes) {
        const Subgraph* subgraph = std::get_if<Subgraph>(&attribute);
        if (subgraph == nullptr) continue;
        VKC_ASSIGN(const Expansion inner, measure(**subgraph, depth + 1));
        total.add_inner(inner);
      }
      total.bytes += bytes_of(node);
      if (file_.functions.contains(node.op)) {
        VKC_ASSIGN(const Expansion inner, measure_function(node.op, depth + 1));
        total.add_inner(inner);
        // The call's name goes before that of each node, and any of them may refer to its attributes.
        total.bytes += inner.nodes * (std::ssize(label_of(node)) + bytes_of(node.attributes));
      }
      if (++total.nodes > max_nodes) return too_many_nodes();
      if (total.bytes > max_inlined_bytes)
        return unsupported(
            "with its functions inlined, its names and attributes are above the limit of 2 GiB");
    }
    if (depth + total.depth > max_nesting) return too_deeply_nested();
    return total;
  }

 private:
  Result<Expansion> measure_function(const OperatorId& id, int depth) {
    const auto [entry, is_new] = functions_.try_emplace(id);
    if (is_new) {
      const FileFunction& function = file_.functions.at(id);
      VKC_ASSIGN(Expansion body, measure(function.body, depth));
      body.bytes += bytes_of(function.inputs) + (body.nodes + 1) * bytes_of(function.defaults);
      entry->second = body;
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

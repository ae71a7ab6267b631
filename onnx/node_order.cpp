#include "node_order.h"

#include <set>
#include <utility>

#include "core/errors.h"
#include "core/text.h"

namespace vkc::onnx {
namespace {

/// The names that a subgraph takes from the graphs around it.
Words captured_names(const FileGraph& graph) {
  Words names = graph.outputs;
  for (const FileNode& node : graph.nodes) {
    for (std::string& name : names_read_by(node)) names.push_back(std::move(name));
  }
  std::set<std::string_view> own;
  for (const FileInput& input : graph.inputs) own.insert(input.name);
  for (const FileNode& node : graph.nodes) own.insert(node.outputs.begin(), node.outputs.end());
  std::erase_if(names, [&](const std::string& name) {
    return own.contains(name) || graph.initializers.contains(name);
  });
  return names;
}

}  // namespace

Words names_read_by(const FileNode& node) {
  Words names = node.inputs;
  for (const auto& [name, attribute] : node.attributes) {
    const Subgraph* subgraph = std::get_if<Subgraph>(&attribute);
    if (subgraph == nullptr) continue;
    for (std::string& captured : captured_names(**subgraph)) names.push_back(std::move(captured));
  }
  return names;
}

std::string origin_of(const FileNode& node, const std::string& prefix) {
  return fmt::format("{} ({})", in_quotes(prefix + label_of(node)), printable(node.op.type));
}

Result<std::vector<const FileNode*>> sorted_nodes(const FileGraph& graph) {
  std::map<std::string_view, size_t> producers;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string& output : graph.nodes[index].outputs) {
      if (!output.empty()) producers.emplace(output, index);
    }
  }
  // Depth first, with a stack of its own: a reversed chain of nodes may be very long.
  enum class Mark { unseen, open, placed };
  std::vector<Mark> marks(graph.nodes.size());
  std::vector<size_t> pending;
  for (size_t index = graph.nodes.size(); index-- > 0;) pending.push_back(index);
  std::vector<const FileNode*> order;
  while (!pending.empty()) {
    const size_t index = pending.back();
    const FileNode& node = graph.nodes[index];
    if (marks[index] != Mark::unseen) {
      if (std::exchange(marks[index], Mark::placed) == Mark::open) order.push_back(&node);
      pending.pop_back();
      continue;
    }
    marks[index] = Mark::open;
    for (const std::string& name : names_read_by(node)) {
      const auto producer = producers.find(name);
      if (producer == producers.end() || marks[producer->second] == Mark::placed) continue;
      if (marks[producer->second] == Mark::open) {
        return invalid("node {}: its input {} depends on its own output; break the cycle",
                       origin_of(node, ""), in_quotes(name));
      }
      pending.push_back(producer->second);
    }
  }
  return order;
}

}  // namespace vkc::onnx

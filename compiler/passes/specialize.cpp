#include "passes/specialize.h"

#include "core/errors.h"
#include "passes/rewrite.h"
#include "session/signature.h"

namespace vkc {
namespace {

/// A size stays symbolic if it divides by zero, or uses a symbol that no input has.
Status check_static(const Node& node) {
  for (const Attribute& attribute : node.op.attributes()) {
    const Dims* dims = std::get_if<Dims>(&attribute.values);
    if (dims == nullptr || is_static(*dims)) continue;
    return invalid("{}: expected numbers once the input shapes are known, found {}",
                   describe(node.op, node.origins), to_string(Attributes{attribute}));
  }
  return {};
}

}  // namespace

Result<Graph> specialize(const Graph& graph, std::span<const Shape> input_shapes) {
  const std::vector<TensorInfo> inputs = graph.signature().inputs;
  if (inputs.size() != input_shapes.size()) {
    return invalid("expected {} input shapes, found {}", inputs.size(), input_shapes.size());
  }
  VKC_ASSIGN(const SymbolValues symbols, bind_shapes(inputs, input_shapes));
  Types types;
  for (size_t i = 0; i < inputs.size(); ++i)
    types.push_back({inputs[i].type.dtype, to_dims(input_shapes[i])});
  VKC_ASSIGN(Graph result, rebuild(graph, types, symbols));
  for (const Node& node : result.nodes()) VKC_TRY(check_static(node));
  return result;
}

}  // namespace vkc

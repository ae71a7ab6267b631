#include "passes/specialize.h"

#include "core/errors.h"
#include "core/text.h"
#include "passes/rewrite.h"
#include "session/signature.h"

namespace vkc {
namespace {

/// The graph was sound for symbolic sizes, so a node that fails now was given sizes that do not suit it.
Status blaming_sizes(const Status& failure, std::span<const TensorInfo> inputs,
                     std::span<const Shape> shapes) {
  std::vector<std::string> sized;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!is_static(inputs[i].type.dims))
      sized.push_back(fmt::format("{} of shape {}", in_quotes(inputs[i].name), to_string(shapes[i])));
  }
  if (sized.empty() || failure.code() != StatusCode::invalid_argument) return failure;
  return invalid(
      "{}. This follows from input {}; give sizes that the model takes, for pictures often multiples of 32",
      failure.message(), join(sized, " and "));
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
  Result<Graph> result = rebuild(graph, types, symbols);
  if (!result) return blaming_sizes(result.status(), inputs, input_shapes);
  VKC_TRY(check_sizes(*result));
  return result;
}

}  // namespace vkc

// Where models and builders meet: a builder's graph becomes a model, and a model a part of a graph.
#include "core/errors.h"
#include "core/text.h"
#include "model/model_access.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace vkc {
namespace {

/// The callee was optimised on the strength of its declared sizes, so an argument's must provably match.
Status bind_argument(const TensorInfo& input, const TensorType& argument, SymbolValues& symbols) {
  const Dims& dims = input.type.dims;
  if (dims.size() == argument.dims.size()) {
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (const auto name = symbol_name(dims[axis])) symbols.emplace(*name, argument.dims[axis]);
    }
  }
  const TensorType expected = {input.type.dtype, substitute(dims, symbols)};
  if (expected == argument) return {};
  return invalid("input {} of the called model: expected {}, found {}; cast, resize or reshape the value",
                 in_quotes(input.name), to_string(expected), to_string(argument));
}

Result<SymbolValues> bind_arguments(BuilderState& builder, const Model& model, const Values& arguments) {
  if (arguments.size() != model.inputs().size()) {
    return invalid("the called model takes {} input(s), but was given {}", model.inputs().size(),
                   arguments.size());
  }
  SymbolValues symbols;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!builder.accepts(arguments[i])) break;
    VKC_TRY(bind_argument(model.inputs()[i], {arguments[i].dtype(), arguments[i].dims()}, symbols));
  }
  VKC_TRY(builder.status);
  return symbols;
}

}  // namespace

Values Builder::call(const Model& model, const Values& inputs) {
  const Result<Values> outputs = without_exceptions([&]() -> Result<Values> {
    VKC_ASSIGN(const SymbolValues symbols, bind_arguments(*state_, model, inputs));
    return replay(*state_, ModelAccess::graph(model), inputs, symbols);
  });
  return outputs ? *outputs : Values(model.outputs().size(), state_->fail(outputs.status()));
}

Result<Model> compile(const Builder& builder) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_TRY(builder.status());
    const Graph& graph = BuilderState::of(builder).graph;
    if (graph.outputs().empty()) return invalid("the graph has no outputs; name one with Builder::output");
    VKC_ASSIGN(Graph optimized, optimize(graph));
    return ModelAccess::create(std::move(optimized));
  });
}

}  // namespace vkc

// Where models and builders meet: a builder's graph becomes a model, and a model a part of a graph.
#include "core/errors.h"
#include "core/text.h"
#include "model/model_access.h"
#include "passes/passes.h"
#include "passes/rewrite.h"
#include "session/shape_advice.h"
#include "session/signature.h"

namespace vkc {
namespace {

std::string way_to(const TensorType& expected, const TensorType& found) {
  if (found.dtype == u8 && found.dims.size() == 3 && found.dims[2] == 4 && expected.dims.size() == 4)
    return "for an image, use image_to_tensor";
  const std::string steps = way_to_shape(expected.dims, found.dims);
  if (expected.dtype != found.dtype)
    return steps.empty() ? "cast the value" : "cast the value, then " + steps;
  return steps.empty() ? "give the axes that share a symbol one size" : steps;
}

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
  return invalid("input {} of the called model: expected {}, found {}; {}", in_quotes(input.name),
                 to_string(expected), to_string(argument), way_to(input.type, argument));
}

using Arguments = std::vector<std::optional<Value>>;

/// Fills the empty slots in order. One with a default is filled only while there are values to spare.
Status place_by_position(const std::vector<TensorInfo>& inputs, const Values& values, Arguments& slots) {
  size_t required = 0;
  for (size_t i = 0; i < slots.size(); ++i) required += !slots[i] && !inputs[i].default_value ? 1 : 0;
  size_t spare = values.size() - std::min(required, values.size());
  auto next = values.begin();
  for (size_t i = 0; i < slots.size() && next != values.end(); ++i) {
    if (slots[i] || (inputs[i].default_value && spare == 0)) continue;
    if (inputs[i].default_value) --spare;
    slots[i] = *next++;
  }
  if (next == values.end()) return {};
  return invalid("the called model takes {} input(s), but was given {}", inputs.size(),
                 inputs.size() + (values.end() - next));
}

/// The caller's parameter that stands for an input left to its default. Several calls share one.
Result<Value> inherited_parameter(BuilderState& builder, const TensorInfo& input) {
  if (!input.default_value) {
    return invalid("input {} of the called model was given no value; give it one of {}",
                   in_quotes(input.name), to_string(input.type));
  }
  const Graph& graph = builder.graph;
  for (size_t i = 0; i < graph.inputs().size(); ++i) {
    if (graph.inputs()[i].name != input.name) continue;
    const std::optional<Tensor>& held = graph.input_traits(i).default_value;
    if (held && type_of(*held) == input.type &&
        std::ranges::equal(held->bytes(), input.default_value->bytes()))
      return builder.value(graph.inputs()[i].id);
    return invalid("this graph and the called model have different inputs named {}; give the model's a value",
                   in_quotes(input.name));
  }
  return builder.handle().input(input);
}

Result<Values> in_order(BuilderState& builder, const Model& model,
                        const std::vector<CallArgument>& arguments) {
  Arguments slots(model.inputs().size());
  Values positional;
  for (const CallArgument& argument : arguments) {
    if (!argument.name) {
      positional.push_back(argument.value);
      continue;
    }
    VKC_ASSIGN(const size_t index, find_named(model.inputs(), *argument.name, "input").with_context("call"));
    if (slots[index])
      return invalid("input {} of the called model is given twice", in_quotes(*argument.name));
    slots[index] = argument.value;
  }
  VKC_TRY(place_by_position(model.inputs(), positional, slots));
  Values values;
  for (const std::optional<Value>& slot : slots) {
    VKC_ASSIGN(Value value, slot ? *slot : inherited_parameter(builder, model.inputs()[values.size()]));
    values.push_back(std::move(value));
  }
  return values;
}

Result<Values> call_model(BuilderState& builder, const Model& model,
                          const std::vector<CallArgument>& arguments) {
  VKC_ASSIGN(const Values inputs, in_order(builder, model, arguments));
  SymbolValues symbols;
  for (size_t i = 0; i < inputs.size() && builder.accepts(inputs[i]); ++i)
    VKC_TRY(bind_argument(model.inputs()[i], {inputs[i].dtype(), inputs[i].dims()}, symbols));
  VKC_TRY(builder.status);
  return replay(builder, ModelAccess::graph(model), inputs, symbols);
}

}  // namespace

Value ValueList::refuse(const Status& failure) const { return empty() ? Value() : fail(front(), failure); }

Value ValueList::operator[](size_t position) const {
  if (position < size()) return at(position);
  return refuse(invalid("there are {} results, so none at position {}", size(), position));
}

Value ValueList::operator[](std::string_view name) const {
  const Result<size_t> position = find_named(infos_, name, "output").with_context("call");
  return position ? (*this)[*position] : refuse(position.status());
}

ValueList Builder::call(const Model& model, const std::vector<CallArgument>& arguments) {
  const Result<Values> outputs = without_exceptions([&] { return call_model(*state_, model, arguments); });
  ValueList results = outputs ? *outputs : Values(model.outputs().size(), state_->fail(outputs.status()));
  results.infos_ = model.outputs();
  return results;
}

ValueList Builder::call(const Model& model, std::initializer_list<CallArgument> arguments) {
  return call(model, std::vector<CallArgument>(arguments));
}

ValueList Builder::call(const Model& model, const Values& arguments) {
  return call(model, std::vector<CallArgument>(arguments.begin(), arguments.end()));
}

Result<Model> compile(const Builder& builder) {
  return without_exceptions([&]() -> Result<Model> {
    VKC_TRY(builder.status());
    const Graph& graph = BuilderState::of(builder).graph;
    if (graph.outputs().empty()) return invalid("the graph has no outputs; name one with Builder::output");
    VKC_ASSIGN(Graph optimized, optimize(graph));
    VKC_TRY(check_sizes(optimized));
    return ModelAccess::create(std::move(optimized));
  });
}

Result<Model> keep_outputs(const Model& model, const std::vector<std::string>& names) {
  return without_exceptions([&]() -> Result<Model> {
    Builder builder;
    Values inputs;
    for (const TensorInfo& input : model.inputs()) inputs.push_back(builder.input(input));
    const ValueList outputs = builder.call(model, inputs);
    for (const std::string& name : names) {
      VKC_ASSIGN(const size_t index, find_named(model.outputs(), name, "output"));
      builder.output(model.outputs()[index], outputs[index]);
    }
    return compile(builder);
  });
}

}  // namespace vkc

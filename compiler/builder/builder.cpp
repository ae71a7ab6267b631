#include "vkc/builder.h"

#include "builder/builder_state.h"
#include "core/elements.h"
#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"
#include "cpu/work.h"
#include "fused/fused.h"
#include "random/random.h"
#include "shader/shader.h"

namespace vkc {
namespace {

/// Folding may not bloat the blob: past this size a result must be no larger than its inputs together.
constexpr int64_t always_folded_elements = 1 << 16;

/// Heavier work is left to the GPU.
constexpr double most_folded_steps_per_element = 1024;
/// So that slow folds use up the limit too.
constexpr double steps_per_folded_byte = 16;

/// Noise is smaller as its seed, and the others have no CPU side.
bool can_fold(const Primitive& op) {
  return op.as<op::Random>() == nullptr && op.as<op::Shader>() == nullptr &&
         op.as<op::Attention>() == nullptr && op.as<op::Standardize>() == nullptr;
}

/// For a node that reads only `constants`: whether to fold it. If so, that counts toward the limit.
Result<bool> decide_to_fold(BuilderState& builder, const Primitive& op, TensorSpan constants) {
  Types inputs;
  int64_t read = 0;
  for (const Tensor& constant : constants) {
    inputs.push_back(type_of(constant));
    read += constant.size();
  }
  VKC_ASSIGN(const Types outputs, op.infer(inputs));
  if (!is_static(dims_in(op))) return false;
  int64_t written = 0;
  int64_t bytes = 0;
  for (const TensorType& type : outputs) {
    VKC_TRY(check_size(type));
    const int64_t count = element_count(type.dims).value();
    if (count > std::max(read, always_folded_elements)) return false;
    written += count;
    bytes += count * static_cast<int64_t>(size_of(type.dtype));
  }
  const double steps = reference_steps(op, inputs, outputs);
  if (steps > most_folded_steps_per_element * static_cast<double>(std::max<int64_t>(read + written, 1024)))
    return false;
  VKC_TRY(builder.folding.spend(bytes + static_cast<int64_t>(steps / steps_per_folded_byte)));
  return true;
}

Result<ValueIds> add_or_fold(BuilderState& builder, const Primitive& op, const ValueIds& inputs,
                             const Bodies& bodies) {
  Graph& graph = builder.graph;
  Tensors constants;
  for (const ValueId input : inputs) {
    const Tensor* constant = graph.constant(input);
    if (constant == nullptr) break;
    constants.push_back(*constant);
  }
  const bool may_fold =
      builder.folds_constants && bodies.empty() && constants.size() == inputs.size() && can_fold(op);
  VKC_ASSIGN(const bool folds, may_fold ? decide_to_fold(builder, op, constants) : false);
  if (!folds) return graph.add_node(op, inputs, builder.origins, bodies);
  VKC_ASSIGN(Tensors results, evaluate(op, constants));
  ValueIds outputs;
  for (Tensor& result : results) outputs.push_back(graph.add_constant(std::move(result)));
  return outputs;
}

/// A shape rule speaks of the sizes at fault, but the caller knows the tensors by their whole shapes.
Status naming_inputs(const Status& failure, const Types& inputs) {
  if (inputs.size() < 2) return failure;
  Words types;
  for (const TensorType& input : inputs) types.push_back(to_string(input));
  return {failure.code(), failure.message() + " (its inputs are " + join(types) + ")"};
}

}  // namespace

Value BuilderState::value(ValueId id) {
  Value result;
  result.builder_ = shared_from_this();
  result.id_ = id;
  if (result.valid()) result.type_ = graph.type(id);
  return result;
}

std::vector<Value> BuilderState::apply(const Primitive& op, const std::vector<Value>& inputs,
                                       const Bodies& bodies) {
  ValueIds ids;
  for (const Value& input : inputs) {
    if (accepts(input)) ids.push_back(id(input));
  }
  if (!status.ok()) return {fail(status)};
  const Result<ValueIds> outputs = without_exceptions([&] { return add_or_fold(*this, op, ids, bodies); });
  if (!outputs && !origins.empty()) return {fail(outputs.status())};
  if (!outputs) return {fail(naming_inputs(outputs.status(), graph.types(ids)).with_context(op.name()))};
  std::vector<Value> values;
  for (const ValueId output : *outputs) values.push_back(value(output));
  return values;
}

Value BuilderState::fail(const Status& failure) {
  if (status.ok()) status = failure.with_context(origins.empty() ? "" : "node " + origins.front());
  return value(-1);
}

bool BuilderState::accepts(const Value& value) {
  if (of(value) != this) fail(invalid("a value is empty or comes from another builder"));
  return status.ok();
}

Value apply(const Primitive& op, const std::vector<Value>& inputs) {
  for (const Value& input : inputs) {
    if (BuilderState* builder = BuilderState::of(input)) return builder->apply(op, inputs)[0];
  }
  return {};
}

Value fail(const Value& near, const Status& failure) {
  BuilderState* builder = BuilderState::of(near);
  return builder != nullptr ? builder->fail(failure) : Value();
}

Dim Value::dim(int64_t axis) const {
  if (axis >= -rank() && axis < rank()) return dims()[axis < 0 ? axis + rank() : axis];
  fail(*this, invalid("axis {} is out of range for shape {}", axis, to_string(dims())));
  return 1;
}

std::optional<Tensor> Value::constant() const {
  const Tensor* tensor = valid() ? builder_->graph.constant(id_) : nullptr;
  return tensor != nullptr ? std::optional(*tensor) : std::nullopt;
}

Builder::Builder() : state_(std::make_shared<BuilderState>()) {}

Builder Builder::of(const Value& value) {
  BuilderState* state = BuilderState::of(value);
  if (state != nullptr) return state->handle();
  Builder failed;
  failed.state_->accepts(value);
  return failed;
}

Value Builder::input(std::string name, DType dtype, Dims dims) {
  return input({.name = std::move(name), .type = {dtype, std::move(dims)}});
}

Value Builder::input(const TensorInfo& info) {
  for (const Dim& dim : info.type.dims) {
    const std::optional<std::string> symbol = symbol_name(dim);
    if (symbol && state_->counted->capacities.contains(*symbol))
      return state_->fail(
          invalid("the size {} already depends on data; give the input another symbol", dim.to_string()));
    if (symbol) state_->counted->input_symbols.insert(*symbol);
  }
  const Result<ValueId> id =
      state_->graph.add_input(info.name, info.type, {info.default_value, info.is_image});
  return id ? state_->value(*id) : state_->fail(id.status());
}

Value Builder::parameter(std::string name, Tensor default_value) {
  TensorType type = type_of(default_value);
  return input({.name = std::move(name), .type = std::move(type), .default_value = std::move(default_value)});
}

Value Builder::parameter(std::string name, double default_value, DType dtype) {
  Result<Tensor> tensor = make_tensor(dtype, {}, Floats{default_value});
  return tensor ? parameter(std::move(name), *std::move(tensor)) : state_->fail(tensor.status());
}

Value Builder::image_input(const std::string& name) {
  const Dims dims = {Dim::symbol(name + ".height"), Dim::symbol(name + ".width"), 4};
  return input({.name = name, .type = {u8, dims}, .is_image = true});
}

Value Builder::constant(Tensor tensor) {
  state_->folding.add_given(tensor);
  return state_->value(state_->graph.add_constant(std::move(tensor)));
}

Value Builder::scalar(double value, DType dtype) {
  Result<Tensor> tensor = make_tensor(dtype, {}, Floats{value});
  return tensor ? constant(*std::move(tensor)) : state_->fail(tensor.status());
}

Value Builder::vector(const std::vector<double>& values, DType dtype) {
  Result<Tensor> tensor = make_tensor(dtype, {std::ssize(values)}, values);
  return tensor ? constant(*std::move(tensor)) : state_->fail(tensor.status());
}

void Builder::output(std::string name, const Value& value) {
  output(TensorInfo{.name = std::move(name)}, value);
}

void Builder::image_output(std::string name, const Value& value) {
  output(TensorInfo{.name = std::move(name), .is_image = true}, value);
}

void Builder::output(const TensorInfo& like, const Value& value) {
  if (!state_->accepts(value)) return;
  const Status added = state_->graph.add_output(like.name, BuilderState::id(value), like.is_image);
  if (!added) state_->fail(added);
}

const Status& Builder::status() const { return state_->status; }

}  // namespace vkc

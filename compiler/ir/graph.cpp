#include "ir/graph.h"

#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"
#include "ir/bodies.h"

namespace vkc {
namespace {

Status take_name(std::set<std::string>& taken, const std::string& name, std::string_view role) {
  if (taken.insert(name).second) return {};
  return invalid("two {}s are named {}; give each a name of its own", role, in_quotes(name));
}

bool is_rgba(const TensorType& type, DType dtype) {
  return type.dtype == dtype && type.dims.size() == 3 && type.dims[2] == 4;
}

Status check_traits(const TensorType& type, const PortTraits& traits) {
  if (traits.default_value && type_of(*traits.default_value) != type) {
    return invalid("expected a default of {}, found {}", to_string(type),
                   to_string(type_of(*traits.default_value)));
  }
  if (!traits.is_image || is_rgba(type, u8)) return {};
  return invalid("expected uint8 HxWx4 for an image, found {}", to_string(type));
}

Status check_image_output(const TensorType& type) {
  const bool is_plane = type.dims.size() == 2 && (type.dtype == u8 || type.dtype == f32);
  if (is_plane || is_rgba(type, u8) || is_rgba(type, f16)) return {};
  return invalid(
      "expected uint8 HxWx4, uint8 HxW, float32 HxW or float16 HxWx4 for an image, found {}; convert it with "
      "to_image",
      to_string(type));
}

Result<Types> infer_within_limits(const Primitive& op, TypeSpan inputs, const Bodies& bodies = {}) {
  VKC_ASSIGN(Types outputs, bodies.empty() ? op.infer(inputs) : infer_from_bodies(op, inputs, bodies));
  for (const TensorType& type : outputs) VKC_TRY(check_size(type));
  return outputs;
}

}  // namespace

Result<ValueId> Graph::add_input(std::string name, TensorType type, PortTraits traits) {
  VKC_TRY(take_name(input_names_, name, "input"));
  VKC_TRY(check_size(type).with_context("input " + in_quotes(name)));
  VKC_TRY(check_traits(type, traits).with_context("input " + in_quotes(name)));
  for (const Dim& dim : type.dims) {
    if (dim.is_static() || symbol_name(dim)) continue;
    return invalid("input {}: expected a number or a symbol for each dimension, found {}", in_quotes(name),
                   dim.to_string());
  }
  return add_parameter(std::move(name), std::move(type), std::move(traits));
}

ValueId Graph::add_parameter(std::string name, TensorType type, PortTraits traits) {
  input_traits_.push_back(std::move(traits));
  inputs_.push_back({std::move(name), add_value({.type = std::move(type)})});
  return inputs_.back().id;
}

ValueId Graph::add_constant(Tensor tensor) {
  TensorType type = type_of(tensor);
  return add_value({.type = std::move(type), .constant = std::move(tensor)});
}

Result<ValueIds> Graph::add_node(Primitive op, ValueIds inputs, Origins origins, Bodies bodies) {
  for (const ValueId input : inputs) VKC_TRY(check_exists(input));
  VKC_ASSIGN(Types output_types, infer_within_limits(op, types(inputs), bodies));
  int64_t count = nodes_with_bodies_ + 1;
  for (const Body& body : bodies) {
    if (body->nesting_ >= max_nesting) return too_deeply_nested();
    nesting_ = std::max(nesting_, body->nesting_ + 1);
    count += body->nodes_with_bodies_;
  }
  if (count > max_nodes) return too_many_nodes();
  nodes_with_bodies_ = count;
  ValueIds outputs;
  for (TensorType& type : output_types) {
    outputs.push_back(add_value({.type = std::move(type), .producer = static_cast<int32_t>(nodes_.size())}));
  }
  nodes_.push_back({std::move(op), std::move(inputs), outputs, std::move(origins), std::move(bodies)});
  return outputs;
}

Status Graph::add_output(std::string name, ValueId value, bool is_image) {
  VKC_TRY(check_exists(value));
  VKC_TRY(take_name(output_names_, name, "output"));
  if (is_image) VKC_TRY(check_image_output(type(value)).with_context("output " + in_quotes(name)));
  image_outputs_.push_back(is_image);
  outputs_.push_back({std::move(name), value});
  return {};
}

Types Graph::types(const ValueIds& values) const {
  Types result;
  for (const ValueId value : values) result.push_back(type(value));
  return result;
}

const Tensor* Graph::constant(ValueId value) const {
  const std::optional<Tensor>& tensor = values_[value].constant;
  return tensor ? &*tensor : nullptr;
}

const Node* Graph::producer(ValueId value) const {
  const int32_t index = values_[value].producer;
  return index < 0 ? nullptr : &nodes_[index];
}

std::vector<int> Graph::use_counts() const {
  std::vector<int> counts(values_.size());
  for (const Node& node : nodes_) {
    for (const ValueId input : node.inputs) ++counts[input];
  }
  for (const NamedValue& output : outputs_) ++counts[output.id];
  return counts;
}

Signature Graph::signature() const {
  Signature result;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const PortTraits& traits = input_traits_[i];
    result.inputs.push_back({inputs_[i].name, type(inputs_[i].id), traits.default_value, traits.is_image});
  }
  for (size_t i = 0; i < outputs_.size(); ++i)
    result.outputs.push_back({outputs_[i].name, type(outputs_[i].id), std::nullopt, image_outputs_[i]});
  return result;
}

ValueId Graph::add_value(ValueInfo info) {
  values_.push_back(std::move(info));
  return static_cast<ValueId>(values_.size() - 1);
}

Status Graph::check_exists(ValueId value) const {
  if (value >= 0 && value < std::ssize(values_)) return {};
  return invalid("value {} is used before it is defined", value);
}

std::string describe(const Primitive& op, const Origins& origins) {
  return origins.empty() ? std::string(op.name()) : "node " + origins.front();
}

void merge_origins(Origins& origins, const Origins& more) {
  for (const std::string& origin : more) {
    if (std::find(origins.begin(), origins.end(), origin) == origins.end()) origins.push_back(origin);
  }
}

Result<Tensors> evaluate(const Primitive& op, TensorSpan inputs) {
  Types input_types;
  for (const Tensor& input : inputs) input_types.push_back(type_of(input));
  VKC_ASSIGN(const Types output_types, infer_within_limits(op, input_types));
  Tensors empty_outputs;
  for (const TensorType& type : output_types) {
    if (element_count(type.dims) != 0) return op.reference(inputs, output_types);
    VKC_ASSIGN(empty_outputs.emplace_back(), Tensor::zeros(type.dtype, to_shape(type.dims)));
  }
  return empty_outputs;
}

}  // namespace vkc

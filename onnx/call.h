// One ONNX node, as the function that imports its operator sees it.
#pragma once

#include <functional>
#include <set>

#include "builder/arguments.h"
#include "file/model_file.h"

namespace vkc::onnx {

/// What an operator's function returns: its outputs in order, or why it has none.
struct Outputs {
  Outputs(Value value) : values{std::move(value)} {}
  Outputs(std::initializer_list<Value> list) : values(list) {}
  Outputs(Values list) : values(std::move(list)) {}
  Outputs(ValueList list) : values(std::move(list)) {}
  Outputs(const Status& failure) : status(failure) {}

  Values values;
  Status status;
};

/// Keeps track of what was read, as an input or attribute that was not must fail the import. Like the
/// builder, it keeps the first error and reads on with harmless values, so an operator checks only what it
/// indexes by.
class Call {
 public:
  using SubgraphImporter = std::function<Values(const FileGraph& graph, const Values& inputs)>;

  /// An input that is left out is empty. `wanted_inputs` gets the model inputs to freeze, if a failure calls
  /// for that.
  Call(Builder builder, int64_t opset, std::vector<std::optional<Value>> inputs, const Words& outputs,
       FileAttributes attributes, Words& wanted_inputs, SubgraphImporter import_subgraph);

  Builder& builder() { return builder_; }
  int64_t opset() const { return opset_; }

  Value input(size_t index);
  std::optional<Value> optional_input(size_t index);
  /// All of them, of which there must be at least one.
  Values inputs();
  size_t input_count() const { return inputs_.size(); }
  size_t output_count() const { return outputs_.size(); }
  bool wants_output(size_t index) const { return index < outputs_.size() && !outputs_[index].empty(); }

  /// For int64_t, double, std::string, Tensor, Ints, Floats, Words and Subgraph.
  template <class T>
  std::optional<T> attribute(std::string_view name);
  template <class T>
  T required(std::string_view name) {
    const std::optional<T> value = attribute<T>(name);
    if (!value) fail(invalid("attribute \"{}\" is missing", name));
    return value.value_or(T());
  }
  int64_t integer(std::string_view name, int64_t fallback);
  double real(std::string_view name, double fallback);
  bool flag(std::string_view name, bool fallback = false) { return integer(name, fallback ? 1 : 0) != 0; }
  Ints integers(std::string_view name);
  /// The position in `names` of a string attribute, or `fallback`.
  size_t choice(std::string_view name, std::span<const std::string_view> names, size_t fallback);
  /// Which of `names` a string attribute is. The first is the default.
  std::string_view choice(std::string_view name, std::initializer_list<std::string_view> names);
  /// An attribute that holds ONNX's number for an element type.
  DType dtype(std::string_view name, DType fallback);
  /// An attribute that is an axis of a tensor of `rank`, counted from the start.
  int64_t axis(std::string_view name, int64_t fallback, int64_t rank);
  /// For an attribute that cannot change the result.
  void ignore(std::string_view name) { read_attributes_.emplace(name); }

  /// The elements of a value that decides structure, such as a target shape. `role` names it in errors.
  Dims dims_of(const Value& value, std::string_view role);
  /// The same where they cannot be symbolic.
  Ints ints_of(const Value& value, std::string_view role);
  Floats floats_of(const Value& value, std::string_view role);
  /// The same for a value with one element.
  Dim dim_of(const Value& value, std::string_view role);
  /// The same for a size that may also be computed from data, and is then at most `capacity`.
  Dim count_of(const Value& value, std::string_view role, const Dim& capacity);
  /// The attribute `name`, or from opset `since` on the input that took its place.
  std::optional<Dims> attribute_or_input(std::string_view name, size_t index, int64_t since);
  std::optional<Ints> ints_attribute_or_input(std::string_view name, size_t index, int64_t since);

  /// Adds the nodes of a subgraph, which also see the tensors around this node, and gives its outputs.
  Values run(const Subgraph& graph, const Values& inputs) {
    return ok() ? import_subgraph_(*graph, inputs) : Values();
  }

  bool ok() const { return builder_.status().ok(); }
  void fail(const Status& failure) { BuilderState::of(builder_).fail(failure); }
  /// Fails for an attribute or input that was not read.
  void check_all_read();

 private:
  Ints to_static(const Dims& dims, std::string_view role);
  void fail_as_unknown(const Value& value, std::string_view role);

  Builder builder_;
  int64_t opset_;
  std::vector<std::optional<Value>> inputs_;
  const Words& outputs_;
  FileAttributes attributes_;
  Words& wanted_inputs_;
  SubgraphImporter import_subgraph_;
  std::set<size_t> read_inputs_;
  std::set<std::string, std::less<>> read_attributes_;
};

}  // namespace vkc::onnx

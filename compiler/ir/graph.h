// The intermediate representation: immutable values, and nodes in an order that can be run.
#pragma once

#include <optional>
#include <set>

#include "common/primitive.h"
#include "core/dim_algebra.h"
#include "session/signature.h"

namespace vkc {

using ValueId = int32_t;
using ValueIds = std::vector<ValueId>;
/// Names of the source nodes that a node stands for, such as `"head/resize" (Resize)`, safe to print.
using Origins = std::vector<std::string>;

class Graph;
/// A branch of an If, or what a Loop repeats. It may use the symbols of the graphs around it.
using Body = std::shared_ptr<const Graph>;
using Bodies = std::vector<Body>;

struct Node {
  Primitive op;
  ValueIds inputs;
  ValueIds outputs;
  Origins origins;
  Bodies bodies;
};

struct NamedValue {
  std::string name;
  ValueId id;
};

/// What an input or output of a model has beside its name and type; see TensorInfo.
struct PortTraits {
  std::optional<Tensor> default_value;
  bool is_image = false;
};

/// Only grows, and every node is checked as it is added, so a Graph is always well formed. A pass makes a
/// new graph. Pointers and references into a graph last until it next grows.
class Graph {
 public:
  /// Each dimension must be a number or a lone symbol.
  Result<ValueId> add_input(std::string name, TensorType type, PortTraits traits = {});
  /// An input of a body, which may have any dimensions.
  ValueId add_parameter(std::string name, TensorType type, PortTraits traits = {});
  /// A value that nothing defines. It stands for a parameter while a body is written, and no output may
  /// depend on it.
  ValueId add_placeholder(TensorType type) { return add_value({.type = std::move(type)}); }
  ValueId add_constant(Tensor tensor);
  Result<ValueIds> add_node(Primitive op, ValueIds inputs, Origins origins = {}, Bodies bodies = {});
  Status add_output(std::string name, ValueId value, bool is_image = false);

  const std::vector<NamedValue>& inputs() const { return inputs_; }
  const std::vector<NamedValue>& outputs() const { return outputs_; }
  /// By position in inputs() and outputs().
  const PortTraits& input_traits(size_t input) const { return input_traits_[input]; }
  bool is_image_output(size_t output) const { return image_outputs_[output]; }
  const std::vector<Node>& nodes() const { return nodes_; }
  size_t value_count() const { return values_.size(); }

  const TensorType& type(ValueId value) const { return values_[value].type; }
  Types types(const ValueIds& values) const;
  /// Null unless the value is a constant.
  const Tensor* constant(ValueId value) const;
  /// Null for inputs and constants.
  const Node* producer(ValueId value) const;

  /// For each value, how many node inputs and graph outputs name it.
  std::vector<int> use_counts() const;
  Signature signature() const;

 private:
  struct ValueInfo {
    TensorType type;
    std::optional<Tensor> constant;
    int32_t producer = -1;
  };

  ValueId add_value(ValueInfo info);
  Status check_exists(ValueId value) const;

  std::vector<ValueInfo> values_;
  std::vector<Node> nodes_;
  std::vector<NamedValue> inputs_, outputs_;
  std::vector<PortTraits> input_traits_;
  std::vector<bool> image_outputs_;
  std::set<std::string> input_names_, output_names_;
  int64_t nodes_with_bodies_ = 0;  ///< Its own, and theirs.
  int nesting_ = 0;                ///< How deep its bodies go.
};

/// How errors name a node: `node "head/resize" (Resize)`, or the primitive if it has no origin.
std::string describe(const Primitive& op, const Origins& origins);

/// Appends those of `more` that `origins` lacks.
void merge_origins(Origins& origins, const Origins& more);

/// Runs the CPU reference of one node, whose inputs are static.
Result<Tensors> evaluate(const Primitive& op, TensorSpan inputs);

}  // namespace vkc

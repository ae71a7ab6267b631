#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vkc/model.h"

namespace vkc {

/// A tensor in a graph under construction: a cheap, immutable handle. The functions that combine values
/// are in vkc/functions.h. A call that fails gives an invalid value, and its builder keeps the first
/// error, so code needs to check only once, at the end.
class Value {
 public:
  Value() = default;

  bool valid() const { return id_ >= 0; }
  /// An invalid value reads as a float32 scalar.
  DType dtype() const { return type_.dtype; }
  const Dims& dims() const { return type_.dims; }
  std::int64_t rank() const { return static_cast<std::int64_t>(type_.dims.size()); }
  /// A negative axis counts from the end. One that is out of range is an error, and reads as 1.
  Dim dim(std::int64_t axis) const;
  /// The contents, if they are known while building.
  std::optional<Tensor> constant() const;

 private:
  friend class BuilderState;

  std::shared_ptr<class BuilderState> builder_;
  std::int32_t id_ = -1;
  TensorType type_;
};

/// Builds a graph. Copies refer to the same graph.
class Builder {
 public:
  Builder();
  /// The builder that made `value`.
  static Builder of(const Value& value);

  /// Each dimension is a number or a Dim::symbol.
  Value input(std::string name, DType dtype, Dims dims);
  Value constant(Tensor tensor);
  Value scalar(double value, DType dtype = f32);
  /// Applies `model` to `inputs`, given in the order of its inputs, and gives its outputs in order.
  std::vector<Value> call(const Model& model, const std::vector<Value>& inputs);
  void output(std::string name, const Value& value);

  /// The first error so far.
  const Status& status() const;

 private:
  friend class BuilderState;
  explicit Builder(std::shared_ptr<BuilderState> state) : state_(std::move(state)) {}

  std::shared_ptr<BuilderState> state_;
};

/// Optimises the graph, or reports the builder's first error.
Result<Model> compile(const Builder& builder);

}  // namespace vkc

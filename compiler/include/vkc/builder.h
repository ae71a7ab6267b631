#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vkc/model.h"

#pragma GCC visibility push(default)
namespace vkc {

class Index;
class Part;

/// A tensor in a graph under construction: a cheap, immutable handle. The functions that combine values
/// are in vkc/functions.h. A call that fails gives an invalid value, and its builder keeps the first
/// error, so code needs to check only once, at the end.
class Value {
 public:
  Value() = default;
  Value(const Value&) = default;
  Value(Value&&) = default;
  /// Only a variable can be assigned to, so `x[0][1] = y`, which would do nothing, does not compile.
  Value& operator=(const Value&) & = default;
  Value& operator=(Value&&) & = default;
  ~Value() = default;

  bool valid() const { return id_ >= 0; }
  /// An invalid value reads as a float32 scalar.
  DType dtype() const { return type_.dtype; }
  const Dims& dims() const { return type_.dims; }
  std::int64_t rank() const { return static_cast<std::int64_t>(type_.dims.size()); }
  /// A negative axis counts from the end. One that is out of range is an error, and reads as 1.
  Dim dim(std::int64_t axis) const;
  /// The contents, if they are known while building.
  std::optional<Tensor> constant() const;

  /// NumPy's indexing, as in `x[{all, 0, Slice{1, -1}}]`; see vkc/functions/indexing.h. Assigning to a part
  /// of a variable points that variable at a new value, and changes no other.
  Part operator[](const Index& index) &;
  Part operator[](std::initializer_list<Index> indices) &;
  Value operator[](const Index& index) const&;
  Value operator[](std::initializer_list<Index> indices) const&;

 private:
  friend class BuilderState;

  std::shared_ptr<class BuilderState> builder_;
  std::int32_t id_ = -1;
  TensorType type_;
};

/// An input of a called model: a value alone, by position, or `{"name", value}`.
struct CallArgument {
  CallArgument(Value positional) : value(std::move(positional)) {}
  CallArgument(std::string input, Value named) : name(std::move(input)), value(std::move(named)) {}

  std::optional<std::string> name;
  Value value;
};

/// Several results, in order; those of a called model also have its names. To ask for one that is not there
/// is the builder's error.
class ValueList : public std::vector<Value> {
 public:
  ValueList() = default;
  ValueList(std::vector<Value> values) : std::vector<Value>(std::move(values)) {}

  Value operator[](std::size_t position) const;
  Value operator[](std::string_view name) const;

 private:
  friend class Builder;
  Value refuse(const Status& failure) const;

  std::vector<TensorInfo> infos_;
};

/// Builds a graph. Copies refer to the same graph. Use it and its values from one thread at a time.
/// Building may throw std::bad_alloc, as a container does; then drop the builder. compile() never throws.
class Builder {
 public:
  Builder();
  /// The builder that made `value`.
  static Builder of(const Value& value);

  /// Each dimension is a number or a Dim::symbol.
  Value input(std::string name, DType dtype, Dims dims);
  /// An input like one of another model, with its default and whether it is an image.
  Value input(const TensorInfo& info);
  /// An input that need not be set. It can change with every run, and no new plan is made.
  Value parameter(std::string name, Tensor default_value);
  Value parameter(std::string name, double default_value, DType dtype = f32);
  /// uint8 [height, width, RGBA] of any size, whose symbols are "NAME.height" and "NAME.width". A session
  /// takes it in any pixel format.
  Value image_input(const std::string& name);

  Value constant(Tensor tensor);
  Value scalar(double value, DType dtype = f32);
  /// A constant with one axis.
  Value vector(const std::vector<double>& values, DType dtype = f32);

  /// Applies `model`. Arguments without a name go to its inputs in order, passing over those with a default
  /// if there are too few. An input that is left to its default becomes a parameter of this graph, under the
  /// same name.
  ValueList call(const Model& model, const std::vector<CallArgument>& arguments);
  ValueList call(const Model& model, std::initializer_list<CallArgument> arguments);
  ValueList call(const Model& model, const std::vector<Value>& arguments);

  void output(std::string name, const Value& value);
  /// An output under the name of one of another model, and an image if that is.
  void output(const TensorInfo& like, const Value& value);
  /// Pixels: uint8 [H, W, 4] (RGBA8), uint8 [H, W] (R8), float32 [H, W] (R32F) or float16 [H, W, 4]
  /// (RGBA16F).
  void image_output(std::string name, const Value& value);

  /// The first error so far.
  const Status& status() const;

 private:
  friend class BuilderState;
  explicit Builder(std::shared_ptr<BuilderState> state) : state_(std::move(state)) {}

  std::shared_ptr<BuilderState> state_;
};

/// Optimises the graph, or reports the builder's first error.
Result<Model> compile(const Builder& builder);

/// `model` with only the outputs named, in this order, and without the work that led only to the others.
Result<Model> keep_outputs(const Model& model, const std::vector<std::string>& names);

}  // namespace vkc
#pragma GCC visibility pop

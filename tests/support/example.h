// Small graphs with seeded inputs, built exactly as written.
#pragma once

#include <random>

#include "common/scalar_op.h"
#include "passes/rewrite.h"

namespace vkc {

/// Values spread evenly from `low` to `high`. Integers and booleans include both ends.
struct Fill {
  DType dtype = f32;
  double low = -1, high = 1;
  bool whole = false;  ///< Floats are whole numbers, so that there are ties and sums are exact.
};

/// A fill that suits any type: small numbers, negative ones too where the type has them.
Fill any_of_type(DType dtype);

Tensor random_tensor(const Shape& shape, const Fill& fill, std::mt19937& random);
Tensor tensor_of(DType dtype, const Shape& shape, const Floats& values);

/// The value of a result that must be a success. A failure throws, which fails the test with its message.
void must(const Status& status);
template <class T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

/// The CPU reference's outputs, for a graph with or without symbolic sizes.
Tensors run_on_cpu(const Graph& graph, TensorSpan inputs);

class Example {
 public:
  explicit Example(unsigned seed = 1);

  /// Fed at run time.
  Value input(const Shape& shape, const Fill& fill = {});
  Value input(Tensor tensor);
  /// Declared as `dims`, and fed with `shape`.
  Value symbolic_input(Dims dims, const Shape& shape);
  /// Fed with NaN and both infinities among its values.
  Value input_with_specials(const Shape& shape);

  Value constant(const Shape& shape, const Fill& fill = {});
  Value constant(Tensor tensor);
  /// A constant of one element, with the type and rank of `like`.
  Value number(double value, const Value& like);

  /// Its origin is its position among the nodes: "0", "1", ...
  Value node(const Primitive& op, const Values& inputs = {});
  Value map(ScalarOp op, const Values& inputs);
  Value relu(const Value& x);
  Value transpose(const Value& x, const Ints& order);
  /// Elements `start` to `start + size` along one axis.
  Value slice(const Value& x, size_t axis, int64_t start, int64_t size);
  /// To `channels`, keeping height and width, with constant weights that keep the values' spread.
  Value conv(const Value& x, int64_t channels, int64_t kernel = 1, int64_t groups = 1);

  void output(const Value& value);

  /// Throws if a call above failed.
  const Graph& graph() const;
  const Tensors& inputs() const { return inputs_; }

 private:
  Value declare(Dims dims, Tensor tensor);

  Builder builder_;
  Tensors inputs_;
  std::mt19937 random_;
};

}  // namespace vkc

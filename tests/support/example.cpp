#include "support/example.h"

#include <cmath>
#include <stdexcept>

#include "conv/conv.h"
#include "core/elements.h"
#include "cpu/interpreter.h"
#include "map/map.h"
#include "passes/specialize.h"
#include "slice/slice.h"
#include "transpose/transpose.h"

namespace vkc {

Fill any_of_type(DType dtype) {
  if (dtype == boolean) return {dtype, 0, 1};
  return {dtype, is_unsigned_integer(dtype) ? 0.0 : -9.0, 9};
}

Tensor random_tensor(const Shape& shape, const Fill& fill, std::mt19937& random) {
  const bool whole = fill.whole || !is_float(fill.dtype);
  Floats values(element_count(shape));
  for (double& value : values) {
    // The standard's distributions differ between libraries; its generators do not.
    const double unit = static_cast<double>(random()) * 0x1p-32;
    value = whole ? fill.low + std::floor(unit * (fill.high - fill.low + 1))
                  : fill.low + unit * (fill.high - fill.low);
  }
  return tensor_of(fill.dtype, shape, values);
}

Tensor tensor_of(DType dtype, const Shape& shape, const Floats& values) {
  return must(make_tensor(dtype, shape, values));
}

void must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

Tensors run_on_cpu(const Graph& graph, TensorSpan inputs) {
  std::vector<Shape> shapes;
  for (const Tensor& input : inputs) shapes.push_back(input.shape());
  return must(interpret(must(specialize(graph, shapes)), inputs));
}

Example::Example(unsigned seed) : random_(seed) { BuilderState::of(builder_).folds_constants = false; }

Value Example::input(const Shape& shape, const Fill& fill) {
  return input(random_tensor(shape, fill, random_));
}

Value Example::input(Tensor tensor) {
  Dims dims = to_dims(tensor.shape());
  return declare(std::move(dims), std::move(tensor));
}

Value Example::symbolic_input(Dims dims, const Shape& shape) {
  return declare(std::move(dims), random_tensor(shape, {}, random_));
}

Value Example::input_with_specials(const Shape& shape) {
  Tensor tensor = random_tensor(shape, {}, random_);
  const std::span<float> values = tensor.mutable_values<float>();
  for (const float special : {NAN, INFINITY, -INFINITY}) {
    for (size_t i = 0; i <= values.size() / 64; ++i) values[random_() % values.size()] = special;
  }
  return input(std::move(tensor));
}

Value Example::constant(const Shape& shape, const Fill& fill) {
  return constant(random_tensor(shape, fill, random_));
}

Value Example::constant(Tensor tensor) { return builder_.constant(std::move(tensor)); }

Value Example::number(double value, const Value& like) {
  return constant(tensor_of(like.dtype(), Shape(like.rank(), 1), {value}));
}

Value Example::node(const Primitive& op, const Values& inputs) {
  BuilderState& state = BuilderState::of(builder_);
  state.origins = {std::to_string(state.graph.nodes().size())};
  Value result = state.apply(op, inputs)[0];
  must(state.status);
  return result;
}

Value Example::map(ScalarOp op, const Values& inputs) { return node(op::Map{op}, inputs); }

Value Example::relu(const Value& x) { return map(ScalarOp::max, {x, number(0, x)}); }

Value Example::transpose(const Value& x, const Ints& order) { return node(op::Transpose{order}, {x}); }

Value Example::slice(const Value& x, size_t axis, int64_t start, int64_t size) {
  op::Slice slice = {Dims(x.rank(), 0), Ints(x.rank(), 1), x.dims()};
  slice.starts[axis] = start;
  slice.sizes[axis] = size;
  return node(slice, {x});
}

Value Example::conv(const Value& x, int64_t channels, int64_t kernel, int64_t groups) {
  const int64_t depth = x.dim(1).value() / groups;
  const double reach = std::sqrt(3 / static_cast<double>(depth * kernel * kernel));
  const Dims pads = {kernel / 2, kernel / 2};
  return node(op::Conv{{.pads_begin = pads, .pads_end = pads}, groups},
              {x, constant({channels, depth, kernel, kernel}, {x.dtype(), -reach, reach}),
               constant({channels}, {x.dtype()})});
}

void Example::output(const Value& value) {
  builder_.output("out" + std::to_string(graph().outputs().size()), value);
}

const Graph& Example::graph() const {
  must(builder_.status());
  return BuilderState::of(builder_).graph;
}

Value Example::declare(Dims dims, Tensor tensor) {
  inputs_.push_back(std::move(tensor));
  return builder_.input("in" + std::to_string(inputs_.size() - 1), inputs_.back().dtype(), std::move(dims));
}

}  // namespace vkc

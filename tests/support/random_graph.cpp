#include "support/random_graph.h"

#include <cmath>

#include "broadcast/broadcast.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "gather/gather.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "pool/pool.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "slice/slice.h"
#include "softmax/softmax.h"

namespace vkc {
namespace {

using S = ScalarOp;

/// All values have four axes. No call makes two draws in its arguments, whose order compilers may choose.
class Generator {
 public:
  Generator(Example& example, unsigned seed) : e_(example), random_(seed) {}

  void build(int steps) {
    const Shape shape = {one_of<int64_t>({1, 1, 2}), channels(), between(1, 7), between(1, 9)};
    values_ = {e_.input(shape), e_.input(shape)};
    for (int step = 0; step < steps; ++step) {
      const Value x = one_in(4) ? values_[between(0, std::ssize(values_) - 1)] : values_.back();
      values_.push_back(layer(x));
      if (one_in(6) || step == steps - 1) e_.output(values_.back());
    }
  }

 private:
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  bool one_in(int64_t count) { return between(1, count) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }
  int64_t channels() { return one_of<int64_t>({1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 13}); }
  /// Channels most often, since they are what the GPU packs.
  int64_t any_axis() { return one_of<int64_t>({0, 1, 1, 1, 2, 3}); }
  static int64_t size(const Value& x, int64_t axis) { return x.dim(axis).value(); }

  Value layer(const Value& x) {
    constexpr int64_t most_elements_to_grow = 1500;
    if (element_count(x.dims()).value() > most_elements_to_grow) return one_in(2) ? slice(x) : reduce(x);
    using G = Generator;
    const auto kind =
        one_of({&G::conv,     &G::conv,          &G::conv,    &G::conv,      &G::activate,  &G::activate,
                &G::activate, &G::combine,       &G::combine, &G::combine,   &G::combine,   &G::concat,
                &G::concat,   &G::slice,         &G::slice,   &G::transpose, &G::transpose, &G::reshape,
                &G::pad,      &G::pool,          &G::resize,  &G::reduce,    &G::gate,      &G::matmul,
                &G::gather,   &G::conv_transpose});
    return (this->*kind)(x);
  }

  /// An earlier value whose shape suits, or else `x`.
  Value partner(const Value& x, const std::function<bool(int64_t axis, int64_t size)>& may_differ) {
    Value chosen = x;
    for (const Value& other : values_) {
      bool suits = true;
      for (int64_t axis = 0; axis < 4; ++axis)
        suits = suits && (size(other, axis) == size(x, axis) || may_differ(axis, size(other, axis)));
      if (suits && one_in(2)) chosen = other;
    }
    return chosen;
  }

  /// Pads that leave at least one window of this size.
  Window window(const Value& x, const Ints& kernel) {
    Window window;
    for (int64_t axis = 0; axis < 2; ++axis) {
      window.strides[axis] = one_of<int64_t>({1, 1, 1, 2});
      const bool keeps_size = size(x, axis + 2) < kernel[axis] || !one_in(4);
      window.pads_begin[axis] = keeps_size ? (kernel[axis] - 1) / 2 : 0;
      window.pads_end[axis] = keeps_size ? kernel[axis] / 2 : 0;
    }
    return window;
  }

  Value conv(const Value& x) {
    const int64_t depth = size(x, 1);
    const auto groups = one_of<int64_t>({1, 1, 1, depth, depth % 2 == 0 ? 2 : 1});
    const int64_t outputs = one_in(3) ? depth : groups > 1 ? groups * between(1, 2) : channels();
    if (!one_in(3)) return e_.conv(x, outputs, one_of<int64_t>({1, 3}), groups);
    const Ints kernel = {between(1, 3), between(1, 3)};
    return weighted(op::Conv{window(x, kernel), groups}, x, {outputs, depth / groups, kernel[0], kernel[1]},
                    outputs);
  }

  Value conv_transpose(const Value& x) {
    const Shape weights = {size(x, 1), channels(), between(1, 3), between(1, 3)};
    return weighted(op::ConvTranspose{{.strides = {between(1, 2), between(1, 2)}}}, x, weights, weights[1]);
  }

  Value weighted(const Primitive& op, const Value& x, const Shape& weights, int64_t outputs) {
    return e_.node(
        op, {x, e_.constant(weights, balanced(element_count(weights) / outputs)), e_.constant({outputs})});
  }

  /// Weights with which a sum of `terms` keeps the values' spread.
  static Fill balanced(int64_t terms) {
    const double reach = std::sqrt(3 / static_cast<double>(terms));
    return {f32, -reach, reach};
  }

  Value activate(const Value& x) {
    switch (between(0, 5)) {
      case 0: return e_.map(one_of({S::neg, S::abs, S::tanh, S::sigmoid, S::erf, S::softplus}), {x});
      case 1: return e_.map(S::mul, {x, e_.map(S::sigmoid, {x})});
      case 2: return e_.map(S::min, {e_.relu(x), e_.number(0.75, x)});
      case 3: return e_.map(S::select, {e_.map(S::less, {x, e_.number(0, x)}), e_.map(S::tanh, {x}), x});
      default: return e_.relu(x);
    }
  }

  /// With a constant, an input or an earlier value, any of which may broadcast.
  Value combine(const Value& x) {
    Shape shape = {1, 1, 1, 1};
    const int64_t axis = any_axis();
    for (int64_t i = 0; i < 4; ++i) shape[i] = i == axis || one_in(5) ? size(x, i) : 1;
    if (one_in(2)) {
      const Value other =
          partner(x, [&](int64_t i, int64_t length) { return length == 1 || size(x, i) == 1; });
      return e_.map(one_of({S::add, S::add, S::sub, S::max}), {x, other});
    }
    Value other = one_in(4) ? e_.input(shape) : e_.constant(shape);
    if (one_in(6)) other = e_.node(op::Broadcast{x.dims()}, {other});
    const S operation = one_of({S::add, S::sub, S::mul, S::mul, S::prelu});
    return e_.map(operation, one_in(3) ? Values{other, x} : Values{x, other});
  }

  Value concat(const Value& x) {
    const int64_t axis = any_axis();
    Values parts = {x};
    for (int64_t more = between(1, 2); more > 0; --more) {
      const Value other = partner(x, [&](int64_t i, int64_t /*length*/) { return i == axis; });
      const Value part = axis == 1 && one_in(2) ? e_.conv(other, channels()) : other;
      parts.insert(one_in(2) ? parts.begin() : parts.end(), part);
    }
    return e_.node(op::Concat{axis}, parts);
  }

  Value slice(const Value& x) {
    const int64_t axis = any_axis(), length = size(x, axis);
    const int64_t start = one_in(2) ? between(0, (length - 1) / 4) * 4 : between(0, length - 1);
    const auto step = one_of<int64_t>({1, 1, 1, 1, 2, -1});
    const int64_t most = step < 0 ? start + 1 : div_up(length - start, step);
    op::Slice slice = {Dims(4, 0), Ints(4, 1), x.dims()};
    slice.starts[axis] = start;
    slice.steps[axis] = step;
    slice.sizes[axis] = one_in(2) ? most : one_in(2) ? std::min<int64_t>(most, 4) : between(1, most);
    return e_.node(slice, {x});
  }

  Value transpose(const Value& x) {
    return e_.transpose(x, one_of<Ints>({{0, 2, 3, 1}, {0, 3, 1, 2}, {1, 0, 3, 2}, {0, 1, 3, 2}}));
  }

  Value reshape(const Value& x) {
    const Dims& d = x.dims();
    const Dims dims =
        one_of<Dims>({{d[0], d[3], d[1], d[2]}, {d[0], d[1], 1, d[2] * d[3]}, {1, d[0] * d[1], d[2], d[3]}});
    return e_.node(op::Reshape{dims}, {x});
  }

  Value pad(const Value& x) {
    using Mode = op::Pad::Mode;
    op::Pad pad = {Dims(4, 0), Dims(4, 0), one_of({Mode::constant, Mode::constant, Mode::edge, Mode::wrap})};
    const int64_t axis = between(0, 3);
    pad.before[axis] = between(0, 2);
    pad.after[axis] = between(0, 2);
    return e_.node(pad, {x, e_.constant(tensor_of(f32, {}, {one_in(4) ? 0.5 : 0}))});
  }

  Value pool(const Value& x) {
    const Ints kernel = {between(1, 3), between(2, 3)};
    const auto kind = one_of({op::Pool::Kind::max, op::Pool::Kind::average});
    return e_.node(op::Pool{kind, kernel, window(x, kernel), one_in(4), one_in(2)}, {x});
  }

  Value resize(const Value& x) {
    op::Resize resize = {.sizes = x.dims(),
                         .mode = one_of({op::Resize::Mode::linear, op::Resize::Mode::nearest})};
    for (const int64_t axis : one_in(4) ? Ints{any_axis()} : Ints{2, 3}) resize.sizes[axis] = between(1, 8);
    return e_.node(resize, {x});
  }

  Value reduce(const Value& x) {
    if (one_in(3)) return e_.node(op::Softmax{any_axis()}, {x});
    const auto kind = one_of({op::Reduce::Kind::mean, op::Reduce::Kind::max});
    return e_.node(op::Reduce{kind, one_in(3) ? Ints{2, 3} : Ints{any_axis()}}, {x});
  }

  /// Squeeze and excitation.
  Value gate(const Value& x) {
    const Value means = e_.node(op::Reduce{op::Reduce::Kind::mean, {2, 3}}, {x});
    return e_.map(S::mul, {x, e_.map(S::sigmoid, {e_.conv(means, size(x, 1))})});
  }

  Value matmul(const Value& x) {
    const Shape shape = {1, one_in(3) ? size(x, 1) : 1, size(x, 3), channels()};
    const Fill fill = balanced(size(x, 3));
    return e_.node(op::MatMul{}, {x, one_in(3) ? e_.input(shape, fill) : e_.constant(shape, fill)});
  }

  Value gather(const Value& x) {
    const int64_t axis = any_axis();
    const auto length = static_cast<double>(size(x, axis));
    return e_.node(op::Gather{axis}, {x, e_.constant({between(1, 5)}, {i32, -length, length - 1})});
  }

  Example& e_;
  std::mt19937 random_;
  Values values_;
};

}  // namespace

void build_random_graph(Example& e, unsigned seed, int steps) { Generator(e, seed).build(steps); }

}  // namespace vkc

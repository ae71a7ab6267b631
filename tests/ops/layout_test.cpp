// Other primitives round convolutions, whose tensors are stored in slices of four channels.
#include "arg_reduce/arg_reduce.h"
#include "cases.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "gather/gather.h"
#include "map/map.h"
#include "matmul/matmul.h"
#include "pad/pad.h"
#include "pool/pool.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "transpose/transpose.h"

namespace vkc {
namespace {

using S = ScalarOp;

Value features(Example& e, int64_t channels, int64_t batch = 2) {
  return e.conv(e.input({batch, 3, 6, 7}), channels, 3);
}

/// `step` after a convolution, as an output, and then once more with another convolution after it.
void add_after_conv(Cases& cases, const std::string& name, int64_t channels,
                    const std::function<Value(Example&, const Value&)>& step) {
  const std::string prefix = fmt::format("Conv to {} channels then {}", channels, name);
  cases.add(prefix, [=](Example& e) { return step(e, features(e, channels)); });
  cases.add(prefix + " then Conv", [=](Example& e) { return e.conv(step(e, features(e, channels)), 5); });
}

void add_consumers(Cases& cases, int64_t c) {
  using Kind = op::Reduce::Kind;
  const std::vector<Primitive> consumers = {
      op::Pool{op::Pool::Kind::max, {3, 3}, {{2, 2}, {1, 1}, {1, 1}, {1, 1}}},
      op::Pool{op::Pool::Kind::average, {2, 2}, {{2, 2}}, true},
      op::Resize{{2, c, 13, 15}},
      op::Resize{{2, c, 12, 14}, {}, op::Resize::Mode::nearest},
      op::Resize{{2, 3, 6, 7}},
      op::Reduce{Kind::mean, {2, 3}},
      op::Reduce{Kind::max, {1}},
      op::Reduce{Kind::sum, {0, 1}},
      op::Softmax{1},
      op::Softmax{3},
      op::Transpose{{0, 2, 3, 1}},
      op::Reshape{{1, 2 * c, 7, 6}},
      op::Slice{{1, c - 1, 1, 0}, {1, -2, 2, 1}, {1, 3, 3, 7}},
  };
  for (const Primitive& op : consumers) {
    add_after_conv(cases, fmt::format("{} {}", op.name(), to_string(op.attributes())), c,
                   [=](Example& e, const Value& x) { return e.node(op, {x}); });
  }
  add_after_conv(cases, "Pad", c, [](Example& e, const Value& x) {
    return e.node(op::Pad{{0, 1, 1, 0}, {0, 2, 0, 1}}, {x, e.constant(Shape{})});
  });
  add_after_conv(cases, "Gather", c, [](Example& e, const Value& x) {
    return e.node(op::Gather{1}, {x, e.constant({6}, {i64, 0, 4})});
  });
  // The unused lanes of the last slice would be NaN here, and must not reach the next convolution's sums.
  add_after_conv(cases, "x / x", c, [](Example& e, const Value& x) { return e.map(S::div, {x, x}); });
  add_after_conv(cases, "a squeeze and excitation", c, [=](Example& e, const Value& x) {
    return e.map(S::mul, {x, e.map(S::sigmoid, {e.conv(e.node(op::Reduce{Kind::mean, {2, 3}}, {x}), c)})});
  });
  add_after_conv(cases, "a one-channel mask", c, [](Example& e, const Value& x) {
    return e.map(S::mul, {x, e.conv(x, 1)});
  });
  add_after_conv(cases, "an inverted residual", c, [=](Example& e, const Value& x) {
    return e.map(S::add, {x, e.conv(e.relu(e.conv(e.relu(e.conv(x, 3 * c)), 3 * c, 3, 3 * c)), c)});
  });
  cases.add(fmt::format("Conv to {} channels then a classifier", c), [=](Example& e) {
    return e.node(op::MatMul{}, {e.node(op::Reshape{{2, c * 42}}, {features(e, c)}),
                                 e.constant({c * 42, 10}, {f32, -0.1, 0.1})});
  });
}

/// Whole numbers, all below zero: ties are exact, and an unused lane's 0 would win if it were read.
Value whole_logits(Example& e, int64_t classes) {
  const Fill small = {f32, -2, 2, true};
  return e.node(op::Conv{}, {e.input({2, 3, 5, 5}, small), e.constant({classes, 3, 1, 1}, small),
                             e.constant({classes}, {f32, -22, -20, true})});
}

void add_class_maps(Cases& cases, int64_t classes) {
  for (const op::ArgReduce& arg :
       {op::ArgReduce{.axis = 1}, op::ArgReduce{op::ArgReduce::Kind::min, 1, true, i64},
        op::ArgReduce{.axis = 3}}) {
    cases.add("Conv then " + case_name(arg, {2, classes, 5, 5}),
              [=](Example& e) { return e.node(arg, {whole_logits(e, classes)}); });
    cases.add("Conv then Resize then " + case_name(arg, {2, classes, 17, 17}), [=](Example& e) {
      const op::Resize resize = {.sizes = {2, classes, 17, 17},
                                 .coordinates = op::Resize::Coordinates::align_corners};
      return e.node(arg, {e.node(resize, {whole_logits(e, classes)})});
    });
  }
}

void add_joins(Cases& cases) {
  for (const int64_t batch : {1, 2}) {
    for (const Ints& sizes : {Ints{4, 8}, {8, 4, 5}, {3, 4}, {5, 1, 6}}) {
      cases.add(fmt::format("Concat of channels {} between Convs in a batch of {}", to_string(sizes), batch),
                [=](Example& e) {
                  Values parts;
                  for (const int64_t size : sizes) parts.push_back(e.relu(features(e, size, batch)));
                  return e.conv(e.node(op::Concat{1}, parts), 6, 3);
                });
    }
    for (const Ints& range : {Ints{0, 8}, {4, 8}, {8, 5}, {4, 3}, {0, 6}, {6, 6}, {1, 1}}) {
      cases.add(fmt::format("Slice of {} channels from {} between Convs in a batch of {}", range[1], range[0],
                            batch),
                [=](Example& e) {
                  const Value part = e.slice(features(e, 13, batch), 1, range[0], range[1]);
                  e.output(e.conv(part, range[1], 3, range[1]));
                  return e.conv(part, 5);
                });
    }
  }
  add_after_conv(cases, "nested Concats that share a part", 4, [](Example& e, const Value& x) {
    const Value inner = e.node(op::Concat{1}, {x, e.conv(x, 4)});
    e.output(x);
    return e.node(op::Concat{1}, {e.conv(inner, 8), inner, x, e.input({2, 4, 6, 7})});
  });
  add_after_conv(cases, "Concat along the width", 5, [](Example& e, const Value& x) {
    return e.node(op::Concat{3}, {x, e.conv(x, 5)});
  });
  add_after_conv(cases, "a channel shuffle", 12, [](Example& e, const Value& x) {
    return e.node(op::Reshape{x.dims()},
                  {e.transpose(e.node(op::Reshape{{2, 2, 6, 6, 7}}, {x}), {0, 2, 1, 3, 4})});
  });
  cases.add("a Slice leaves its neighbours' NaN behind", [](Example& e) {
    const Value x = e.conv(e.input_with_specials({1, 8, 6, 7}), 8, 1, 8);
    return e.conv(e.slice(x, 1, 4, 1), 3);
  });
}

}  // namespace

void add_layout_cases(Cases& cases) {
  for (const int64_t channels : {5, 8}) add_consumers(cases, channels);
  for (const int64_t classes : {1, 8, 21}) add_class_maps(cases, classes);
  add_joins(cases);
  for (const DType dtype : {f32, u8}) {
    cases.add(fmt::format("a {} NHWC photo normalised into a Conv", name_of(dtype)), [=](Example& e) {
      const Value photo = e.transpose(e.input({1, 9, 11, 3}, {dtype, 0, 255}), {0, 3, 1, 2});
      const Value pixels = e.node(op::Map{S::cast, f32}, {photo});
      const Value centred = e.map(S::sub, {pixels, e.constant({1, 3, 1, 1}, {f32, 100, 130})});
      return e.conv(e.map(S::div, {centred, e.number(127.5, centred)}), 8, 3);
    });
  }
  cases.add("a large image through a Conv", [](Example& e) {
    return e.conv(e.input({1, 1, 2051, 2053}), 1);
  });
}

}  // namespace vkc

#include "vkc/functions.h"

#include <doctest/doctest.h>

#include <functional>

#include "model/model_access.h"
#include "support/compare.h"
#include "support/example.h"

namespace vkc {
namespace {

using Function = std::function<Value(const Value&)>;

/// `function` of an input that is declared as `dims`.
Tensor result_of(const Function& function, const Tensor& x, const Dims& dims) {
  Builder builder;
  builder.output("y", function(builder.input("x", x.dtype(), dims)));
  return run_on_cpu(ModelAccess::graph(must(compile(builder))), Tensors{x})[0];
}

Tensor result_of(const Function& function, const Tensor& x) {
  return result_of(function, x, to_dims(x.shape()));
}

Value constant(const Value& near, const Shape& shape, const Floats& values, DType dtype = f32) {
  return Builder::of(near).constant(tensor_of(dtype, shape, values));
}

TEST_CASE("functions give what NumPy gives") {
  struct Case {
    const char* name;
    Function function;
    Shape shape;
    Floats values;
  };
  const Case cases[] = {
      {"numbers on either side", [](const Value& x) { return 10 - x * 2; }, {2, 3}, {10, 8, 6, 4, 2, 0}},
      {"ranks broadcast",
       [](const Value& x) {
         return x + constant(x, {3}, {10, 20, 30});
       },
       {2, 3},
       {10, 21, 32, 13, 24, 35}},
      {"where", [](const Value& x) { return where(greater(x, 3), 1, -1); }, {2, 3}, {-1, -1, -1, -1, 1, 1}},
      {"reshape",
       [](const Value& x) {
         return reshape(x, {-1, 2});
       },
       {3, 2},
       {0, 1, 2, 3, 4, 5}},
      {"move_axis", [](const Value& x) { return move_axis(x, -1, 0); }, {3, 2}, {0, 3, 1, 4, 2, 5}},
      {"cumsum",
       [](const Value& x) { return cumsum(x, -1, {.reverse = true}); },
       {2, 3},
       {3, 3, 2, 12, 9, 5}},
      {"top_k", [](const Value& x) { return top_k(x, 2, -1).values; }, {2, 2}, {2, 1, 5, 4}},
      {"take_along_axis with fewer columns",
       [](const Value& x) {
         return take_along_axis(x, constant(x, {1, 2}, {-1, 0}, i32), 0);
       },
       {1, 2},
       {3, 1}},
      {"put_along_axis twice in one place",
       [](const Value& x) {
         return put_along_axis(x, constant(x, {1, 2}, {-1, 2}, i32), constant(x, {1, 2}, {10, 20}), 1,
                               ScatterMode::sum);
       },
       {2, 3},
       {0, 1, 32, 3, 4, 5}},
      {"roi_align",
       [](const Value& x) {
         return roi_align(unsqueeze(x, {0, 1}), constant(x, {1, 4}, {0, 0, 6, 4}), constant(x, {1}, {0}, i32),
                          1, 3, {.scale = 0.5});
       },
       {1, 1, 1, 3},
       {1.5, 2.5, 3.5}},
      {"flip", [](const Value& x) { return flip(x, -1); }, {2, 3}, {2, 1, 0, 5, 4, 3}},
      {"tile",
       [](const Value& x) {
         return tile(slice(x, 1, 0, 2), {1, 2});
       },
       {2, 4},
       {0, 1, 0, 1, 3, 4, 3, 4}},
      {"stack",
       [](const Value& x) {
         return stack(split(x, 0, {1, 1}), -1);
       },
       {1, 3, 2},
       {0, 3, 1, 4, 2, 5}},
      {"take", [](const Value& x) { return take(x, constant(x, {}, {-1}, i32), 1); }, {2}, {2, 5}},
      {"pad crops first",
       [](const Value& x) {
         return pad(x, {-1, -1}, {0, 1}, 0, PadMode::wrap);
       },
       {1, 3},
       {4, 5, 4}},
      {"sum", [](const Value& x) { return sum(x, {-2}); }, {3}, {3, 5, 7}},
      {"matmul with a vector",
       [](const Value& x) {
         return matmul(constant(x, {2}, {1, -1}), x);
       },
       {3},
       {-3, -3, -3}},
      {"einsum sorts free labels",
       [](const Value& x) { return einsum("ba", {x}); },
       {3, 2},
       {0, 3, 1, 4, 2, 5}},
      {"einsum of three",
       [](const Value& x) {
         return einsum("ij,kj,k...->i", {x, x, x});
       },
       {2},
       {183, 642}},
      {"einsum trace", [](const Value& x) { return einsum("ii", {slice(x, 1, 1, 3)}); }, {}, {6}},
      {"resize", [](const Value& x) { return resize(x, {0}, {1}); }, {1, 3}, {1.5, 2.5, 3.5}},
  };
  for (const Case& each : cases) {
    INFO(std::string(each.name));
    const Tensor got = result_of(each.function, tensor_of(f32, {2, 3}, {0, 1, 2, 3, 4, 5}));
    CHECK(mismatch(got, tensor_of(f32, each.shape, each.values)) == "");
  }
}

TEST_CASE("the first error names the call and the shapes, and outlasts later calls") {
  const std::pair<Function, const char*> cases[] = {
      {[](const Value& x) {
         return x + constant(x, {2}, {0, 0});
       },
       "add: shapes 2x3 and 2 do not broadcast"},
      {[](const Value& x) { return x * cast(x, i32); },
       "mul: expected operands of one type, found float32 2x3 and int32 2x3"},
      {[](const Value& x) { return cast(x, u8) - 0.5; }, "sub: uint8 cannot hold the number 0.5"},
      {[](const Value& x) {
         return reshape(x, {4, -1});
       },
       "reshape: shape 2x3 has 6 elements, which do not make shape 4x-1"},
      {[](const Value& x) {
         return reshape(x, {-1, -1});
       },
       "reshape: the -1 in shape -1x-1 could stand for any size"},
      {[](const Value& x) { return squeeze(x, {0}); }, "squeeze: expected size 1 on axis 0 of shape 2x3"},
      {[](const Value& x) {
         return transpose(x, {1, -1});
       },
       "transpose: axes [1, -1] name axis 1 twice"},
      {[](const Value& x) { return argmax(x, 2); },
       "argmax: axis 2 is out of range for rank 2; expected -2 to 1"},
      {[](const Value& x) { return broadcast_to(x, {3}); },
       "broadcast_to: shape 2x3 does not broadcast to 3"},
      {[](const Value& x) {
         return split(x, 1, {1, 1})[1];
       },
       "split: the parts add up to 2"},
      {[](const Value& x) { return take(x, constant(x, {}, {2}, i32), 0); }, "take: index 2 is out of range"},
      {[](const Value& x) { return matmul(x, x); }, "matmul: cannot multiply shapes 2x3 and 2x3"},
      {[](const Value& x) { return einsum("ijk", {x}); },
       "einsum: equation \"ijk\": \"ijk\" does not name the axes of shape 2x3"},
      {[](const Value& x) { return conv(x, x); },
       "conv: expected data with a batch, a channel and at least one spatial axis"},
      {[](const Value& x) { return x + Builder().scalar(1); }, "another builder"},
  };
  for (const auto& [function, expected] : cases) {
    Builder builder;
    builder.output("y", softmax(function(builder.input("x", f32, {2, 3})), 5));
    CHECK(compile(builder).status().message().c_str() == doctest::Contains(expected));
  }
}

TEST_CASE("a slice of a symbolic axis equals that of a fixed one") {
  for (const int64_t start : {-9, -2, 0, 1, 9}) {
    for (const int64_t stop : {INT64_MIN, int64_t{-1}, int64_t{2}, INT64_MAX}) {
      for (const int64_t step : {-2, 1, 3}) {
        for (const Floats& values : {Floats{}, Floats{1}, Floats{1, 2, 3, 4, 5}}) {
          INFO(start, ":", stop, ":", step, " of ", values.size());
          const Function part = [&](const Value& x) { return slice(x, 0, start, stop, step); };
          const Tensor x = tensor_of(f32, {std::ssize(values)}, values);
          CHECK(mismatch(result_of(part, x, {Dim::symbol("n")}), result_of(part, x)) == "");
        }
      }
    }
  }
}

// Depth is composed while width is the primitive's own work, so exchanging the two checks one by the other.
TEST_CASE("layers treat depth as they treat width") {
  std::mt19937 random(1);
  const Tensor volume = random_tensor({2, 4, 7, 3, 6}, {}, random);
  const Tensor kernel = random_tensor({4, 2, 3, 1, 2}, {}, random);
  using Layer = std::function<Value(const Value&, const Value&, const WindowOptions&)>;
  const auto sizes = [](const Value& w) { return Shape{w.dim(2).value(), 1, w.dim(4).value()}; };
  const Layer layers[] = {
      [](const Value& x, const Value& w, const WindowOptions& window) {
        return conv(x, w, {window, 2});
      },
      [](const Value& x, const Value& w, const WindowOptions& window) {
        return conv_transpose(x, w, {window, 2});
      },
      [&](const Value& x, const Value& w, const WindowOptions& window) {
        return max_pool(x, sizes(w), {window, true});
      },
      [&](const Value& x, const Value& w, const WindowOptions& window) {
        return average_pool(x, sizes(w), {window, true, true});
      },
  };
  const auto mirrored = [](const Value& x) { return transpose(x, {0, 1, 4, 3, 2}); };
  for (const Layer& layer : layers) {
    const Function direct = [&](const Value& x) {
      return layer(x, Builder::of(x).constant(kernel), {{2, 1, 3}, {2, 1, 1}, {1, 0, 0}, {2, 0, 1}});
    };
    const Function exchanged = [&](const Value& x) {
      const Value weights = mirrored(Builder::of(x).constant(kernel));
      return mirrored(layer(mirrored(x), weights, {{3, 1, 2}, {1, 1, 2}, {0, 0, 1}, {1, 0, 2}}));
    };
    const Dims symbolic = {Dim::symbol("n"), 4, Dim::symbol("depth"), 3, 6};
    CHECK(mismatch(result_of(direct, volume, symbolic), result_of(exchanged, volume)) == "");
  }
}

}  // namespace
}  // namespace vkc

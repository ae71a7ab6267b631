// What ONNX's own node cases leave out: symbolic sizes, older opsets, and the edges of number ranges.
#include <doctest/doctest.h>

#include "core/elements.h"
#include "onnx/onnx_writer.h"
#include "support/compare.h"

namespace vkc {
namespace {

using doctest::Contains;

const Dim n = Dim::symbol("n");

Tensor floats(const Floats& values) { return tensor_of(f32, {std::ssize(values)}, values); }

TEST_CASE("unknown sizes are separate symbols unless they share a real name") {
  const Dim unknown = Dim::symbol("?");
  const OnnxWriter model = OnnxWriter().input("x", {-1, unknown, unknown, n}).input("y", {n});
  const Model open = must(model.import());
  CHECK(to_string(open.inputs()[0].type.dims) == "(x[0])x(x[1])x(x[2])x(n)");
  CHECK(must(model.import({.shapes = {{"x", {1, 2, 3, 4}}}})).inputs()[1].type.dims == Dims{4});
}

TEST_CASE("options must agree with the file") {
  const OnnxWriter model = OnnxWriter().input("y", {n, 3});
  CHECK(model.refusal({.shapes = {{"y", {1, 4}}}}).c_str() == Contains("expected shape (n)x3, found 1x4"));
  CHECK(model.refusal({.shapes = {{"x", {1, 3}}}}).c_str() == Contains("no input named \"x\"; use \"y\""));
  CHECK(model.refusal({.constants = {{"y", tensor_of(i32, {1, 3}, {1, 2, 3})}}}).c_str() ==
        Contains("found int32"));
}

TEST_CASE("shape arithmetic becomes symbolic dimensions") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {n, 6, Dim::symbol("w")})
                               .ints("zero", {0})
                               .ints("two", {2})
                               .ints("open", {-1})
                               .node("Shape", {"x"}, {"shape"})
                               .node("Gather", {"shape", "zero"}, {"batch"})
                               .node("Mul", {"batch", "two"}, {"doubled"})
                               .node("Concat", {"doubled", "open"}, {"target"}, int_attribute("axis", 0))
                               .node("Reshape", {"x", "target"}, {"y"});
  CHECK(must(model.import()).outputs()[0].type.dims == Dims{n * 2, Dim::symbol("w") * 3});
}

TEST_CASE("a size computed from a symbol equals the size computed from its value") {
  const Message to_float = int_attribute("to", 1);
  const Message to_int = int_attribute("to", 7);
  // Each turns "size", the shape of x, into "result".
  const OnnxWriter computations[] = {
      // In float32, 90 * 1.3 is just under 117, and 97 * (800 / 97) just under 800.
      OnnxWriter()
          .constant("k", floats({1.3}))
          .node("Cast", {"size"}, {"a"}, to_float)
          .node("Mul", {"a", "k"}, {"b"})
          .node("Cast", {"b"}, {"result"}, to_int),
      OnnxWriter()
          .constant("k", floats({800}))
          .node("Cast", {"size"}, {"a"}, to_float)
          .node("Div", {"k", "a"}, {"b"})
          .node("Mul", {"a", "b"}, {"c"})
          .node("Cast", {"c"}, {"result"}, to_int),
      OnnxWriter()
          .constant("k", floats({0.7}))
          .node("Cast", {"size"}, {"a"}, to_float)
          .node("Mul", {"a", "k"}, {"b"})
          .node("Floor", {"b"}, {"c"})
          .node("Cast", {"c"}, {"result"}, to_int),
      OnnxWriter()
          .constant("k", floats({3}))
          .node("Cast", {"size"}, {"a"}, to_float)
          .node("Div", {"a", "k"}, {"b"})
          .node("Ceil", {"b"}, {"c"})
          .node("Cast", {"c"}, {"result"}, to_int),
      OnnxWriter()
          .ints("k", {4})
          .node("Sub", {"k", "size"}, {"a"})
          .node("Div", {"a", "k"}, {"b"})
          .ints("offset", {30})
          .node("Add", {"b", "offset"}, {"result"}),
      OnnxWriter().ints("k", {4}).node("Sub", {"k", "size"}, {"a"}).node("Mod", {"a", "k"}, {"result"}),
      OnnxWriter()
          .ints("k", {5})
          .ints("one", {1})
          .node("Equal", {"size", "k"}, {"a"})
          .node("Where", {"a", "one", "size"}, {"result"}),
      OnnxWriter().ints("k", {3, 2}).node("Min", {"size", "k"}, {"a"}).node("ReduceProd", {"a"}, {"result"}),
  };
  for (OnnxWriter model : computations) {
    model.input("x", {n}).node("Shape", {"x"}, {"size"}).node("ConstantOfShape", {"result"}, {"y"});
    const Model symbolic = must(model.import());
    for (const int64_t size : {1, 2, 5, 7, 10, 13, 90, 97}) {
      const Model fixed = must(model.import({.shapes = {{"x", {size}}}}));
      CHECK(to_dims(run_model(symbolic, {counting({size})})[0].shape()) == fixed.outputs()[0].type.dims);
    }
  }
}

TEST_CASE("slicing to the end of a symbolic axis keeps its size") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {n})
                               .ints("last", {-1})
                               .ints("first", {INT64_MIN})
                               .ints("axis", {0})
                               .node("Slice", {"x", "last", "first", "axis", "last"}, {"y"});
  CHECK(must(model.import()).outputs()[0].type.dims == Dims{n});
  CHECK(mismatch(model.run({counting({3})}), floats({2, 1, 0})) == "");
}

TEST_CASE("slicing backwards from before a symbolic axis starts at its first element") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {n})
                               .ints("start", {-7})
                               .ints("end", {INT64_MIN})
                               .ints("step", {-1})
                               .node("Slice", {"x", "start", "end", "", "step"}, {"y"});
  CHECK(mismatch(model.run({floats({4, 5})}), floats({4})) == "");
}

TEST_CASE("a range up to a symbolic size has that size") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {n})
                               .ints("zero", {0})
                               .ints("one", {1})
                               .node("Size", {"x"}, {"size"})
                               .node("Range", {"zero", "size", "one"}, {"y"});
  CHECK(must(model.import()).outputs()[0].type.dims == Dims{n});
  CHECK(to_ints(model.run({counting({3})})) == Ints{0, 1, 2});
}

TEST_CASE("scales worked out from symbolic sizes resize to the size they were made from") {
  const OnnxWriter model = OnnxWriter(9)
                               .input("x", {n})
                               .constant("size", floats({6}))
                               .node("Shape", {"x"}, {"shape"})
                               .node("Cast", {"shape"}, {"old"}, int_attribute("to", 1))
                               .node("Div", {"size", "old"}, {"scales"})
                               .node("Upsample", {"x", "scales"}, {"y"});
  CHECK(mismatch(model.run({counting({2})}), floats({0, 0, 0, 1, 1, 1})) == "");
}

TEST_CASE("SAME padding of a symbolic size gives the size over the stride") {
  const OnnxWriter model =
      OnnxWriter()
          .input("x", {1, 1, n})
          .constant("w", tensor_of(f32, {1, 1, 3}, {1, 1, 1}))
          .node("Conv", {"x", "w"}, {"y"},
                string_attribute("auto_pad", "SAME_UPPER") + ints_attribute("strides", {2}));
  CHECK(must(model.import()).outputs()[0].type.dims[2] == ceil_div(n, 2));
  CHECK(to_doubles(model.run({counting({1, 1, 4})})) == Floats{3, 5});
  CHECK(to_doubles(model.run({counting({1, 1, 5})})) == Floats{1, 6, 7});
}

TEST_CASE("each opset keeps its own meaning") {
  struct Case {
    int64_t opset;
    const char* type;
    Message attributes;
    Tensors constants;
    Tensor x, y;
  };
  const Tensor zeros = tensor_of(f32, {1, 2, 2}, {0, 0, 0, 0});
  const Case cases[] = {
      {12, "Softmax", "", {}, zeros, tensor_of(f32, {1, 2, 2}, {0.25, 0.25, 0.25, 0.25})},
      {13, "Softmax", "", {}, zeros, tensor_of(f32, {1, 2, 2}, {0.5, 0.5, 0.5, 0.5})},
      {11, "Hardmax", "", {}, counting({1, 2, 2}), tensor_of(f32, {1, 2, 2}, {0, 0, 0, 1})},
      {7, "Clip", float_attribute("max", 1), {}, counting({3}), floats({0, 1, 1})},
      {7,
       "Pad",
       ints_attribute("pads", {1, -1}) + float_attribute("value", 9),
       {},
       counting({2}),
       floats({9, 0})},
      {9,
       "Slice",
       ints_attribute("starts", {1}) + ints_attribute("ends", {99}),
       {},
       counting({3}),
       floats({1, 2})},
      {12, "Unsqueeze", ints_attribute("axes", {-1}), {}, counting({2}), counting({2, 1})},
      {12, "ReduceSum", ints_attribute("axes", {0}), {}, counting({2, 2}), tensor_of(f32, {1, 2}, {2, 4})},
      {7,
       "Upsample",
       floats_attribute("scales", {2}) + string_attribute("mode", "linear"),
       {},
       counting({2}),
       floats({0, 0.5, 1, 1})},
      {10, "Resize", "", {floats({0.6})}, counting({4}), floats({0, 2})},
      {11,
       "Resize",
       string_attribute("mode", "linear"),
       {floats({}), floats({2})},
       counting({2}),
       floats({0, 0.25, 0.75, 1})},
      {9, "OneHot", "", {floats({2}), floats({0, 1})}, floats({-1}), tensor_of(f32, {1, 2}, {0, 0})},
      {11, "OneHot", "", {floats({2}), floats({0, 1})}, floats({-1}), tensor_of(f32, {1, 2}, {0, 1})},
      {18,
       "GroupNormalization",
       int_attribute("num_groups", 1),
       {floats({2}), floats({1})},
       counting({1, 2}),
       tensor_of(f32, {1, 2}, {-1, 3})},
  };
  for (const Case& each : cases) {
    INFO(std::string(each.type), " at opset ", each.opset);
    OnnxWriter model = OnnxWriter(each.opset).input("x", to_dims(each.x.shape()));
    Words inputs = {"x"};
    for (const Tensor& constant : each.constants)
      model.constant(inputs.emplace_back(std::to_string(inputs.size())), constant);
    CHECK(mismatch(model.node(each.type, inputs, {"y"}, each.attributes).run({each.x}), each.y) == "");
  }
}

TEST_CASE("float16 statistics are taken where their squares do not overflow") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {2}, f16)
                               .constant("scale", tensor_of(f16, {2}, {1, 1}))
                               .node("LayerNormalization", {"x", "scale"}, {"y"});
  CHECK(mismatch(model.run({tensor_of(f16, {2}, {-1000, 1000})}), tensor_of(f16, {2}, {-1, 1})) == "");
}

TEST_CASE("integer convolution is exact past what float32 can count") {
  constexpr int64_t channels = 4099;
  const Tensor full = tensor_of(u8, {1, channels, 1, 1}, Floats(channels, 255));
  const OnnxWriter model = OnnxWriter()
                               .input("x", {1, channels, 1, 1}, u8)
                               .constant("w", full)
                               .node("ConvInteger", {"x", "w"}, {"y"});
  CHECK(to_ints(model.run({full})) == Ints{channels * 255 * 255});
}

TEST_CASE("MaxPool's indices count through channels, skip pads and take the first of equals") {
  const OnnxWriter model = OnnxWriter()
                               .input("x", {1, 2, 3})
                               .node("MaxPool", {"x"}, {"", "y"},
                                     ints_attribute("kernel_shape", {2}) + ints_attribute("pads", {1, 0}));
  CHECK(to_ints(model.run({tensor_of(f32, {1, 2, 3}, {-1, -1, 5, 3, 4, 2})})) == Ints{0, 0, 2, 3, 4, 4});
}

}  // namespace
}  // namespace vkc

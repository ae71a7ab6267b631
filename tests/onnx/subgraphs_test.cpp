// What ONNX's own node cases leave out of If, Loop and Scan, and of bounds that are computed from data.
#include <doctest/doctest.h>

#include "onnx/onnx_writer.h"
#include "support/compare.h"

namespace vkc {
namespace {

using doctest::Contains;

Message subgraph(std::string_view name, const Words& inputs, const Words& nodes, const Words& outputs) {
  constexpr int64_t graph_kind = 5;
  Message graph;
  for (const std::string& input : inputs) graph += field(11, field(1, input));
  for (const Message& node : nodes) graph += field(1, node);
  for (const std::string& output : outputs) graph += field(12, field(1, output));
  return field(5, field(1, name) + field(20, graph_kind) + field(6, graph));
}

Message branches(const Message& then_node, const Message& else_node) {
  return subgraph("then_branch", {}, {then_node}, {"r"}) + subgraph("else_branch", {}, {else_node}, {"r"});
}

TEST_CASE("a nested branch reads the tensors and initialisers of every graph around it") {
  const Message inner = branches(node_message("Add", {"x", "ten"}, {"r"}), node_message("Neg", {"x"}, {"r"}));
  const OnnxWriter model =
      OnnxWriter()
          .input("c", {}, boolean)
          .input("x", {1}, i64)
          .ints("ten", {10})
          .node("If", {"c"}, {"y"},
                branches(node_message("If", {"c"}, {"r"}, inner), node_message("Mul", {"x", "ten"}, {"r"})));
  CHECK(mismatch(model.run({tensor_of(boolean, {}, {1}), tensor_of(i64, {1}, {3})}),
                 tensor_of(i64, {1}, {13})) == "");
  CHECK(mismatch(model.run({tensor_of(boolean, {}, {0}), tensor_of(i64, {1}, {3})}),
                 tensor_of(i64, {1}, {30})) == "");
}

TEST_CASE("branches of two ranks need the sizes that choose between them") {
  const OnnxWriter model =
      OnnxWriter()
          .input("x", {Dim::symbol("n")})
          .ints("one", {1})
          .ints("zero", {0})
          .node("Shape", {"x"}, {"shape"})
          .node("Equal", {"shape", "one"}, {"c"})
          .node("If", {"c"}, {"y"},
                branches(node_message("Squeeze", {"x", "zero"}, {"r"}), node_message("Neg", {"x"}, {"r"})));
  CHECK(model.refusal().c_str() == Contains("--shape"));
  CHECK(must(model.import({.shapes = {{"x", {1}}}})).outputs()[0].type.dims.empty());
  CHECK(must(model.import({.shapes = {{"x", {4}}}})).outputs()[0].type.dims == Dims{4});
}

TEST_CASE("Scan follows its axes and directions, whether or not it is unrolled") {
  for (const Dim& length : {Dim(3), Dim::symbol("n")}) {
    const Message body =
        subgraph("body", {"sum", "item"}, {node_message("Add", {"sum", "item"}, {"next"})}, {"next", "next"});
    const OnnxWriter model =
        OnnxWriter()
            .input("start", {2})
            .input("x", {2, length})
            .node("Scan", {"start", "x"}, {"last", "y"},
                  body + int_attribute("num_scan_inputs", 1) + ints_attribute("scan_input_axes", {-1}) +
                      ints_attribute("scan_input_directions", {1}) + ints_attribute("scan_output_axes", {1}) +
                      ints_attribute("scan_output_directions", {1}));
    CHECK(mismatch(model.run({counting({2}), counting({2, 3})}),
                   tensor_of(f32, {2, 3}, {3, 3, 2, 13, 10, 6})) == "");
  }
}

TEST_CASE("the largest trip count means none, and the capacity then bounds the loop") {
  const Message body =
      subgraph("body", {"i", "c"}, {node_message("Less", {"i", "last"}, {"more"})}, {"more", "i"});
  const OnnxWriter model =
      OnnxWriter().input("last", {}, i64).ints("most", {INT64_MAX}).node("Loop", {"most", ""}, {"y"}, body);
  const Tensors two = {tensor_of(i64, {}, {2})};
  CHECK(mismatch(model.run(two), tensor_of(i64, {3}, {0, 1, 2})) == "");
  CHECK_THROWS_WITH(run_model(must(model.import({.capacity = 2})), two),
                    Contains("still going after 2 iterations"));
}

TEST_CASE("Slice, TopK and Range take bounds that are computed from data") {
  const OnnxWriter start = OnnxWriter()
                               .input("x", {100})
                               .ints("zero", {0})
                               .ints("big", {INT64_MAX})
                               .ints("small", {INT64_MIN})
                               .ints("step", {40})
                               .ints("back", {-40})
                               .ints("less", {97})
                               .node("ArgMax", {"x"}, {"top"})
                               .node("Sub", {"top", "less"}, {"two"})
                               .node("Neg", {"two"}, {"minus"});
  const auto result = [&](std::string_view type, const Words& inputs) {
    return OnnxWriter(start).node(type, inputs, {"y"}).run({counting({100})});
  };
  CHECK(mismatch(result("Slice", {"x", "two", "big", "zero", "step"}), tensor_of(f32, {3}, {2, 42, 82})) ==
        "");
  CHECK(mismatch(result("Slice", {"x", "minus", "small", "zero", "back"}),
                 tensor_of(f32, {3}, {98, 58, 18})) == "");
  CHECK(mismatch(result("TopK", {"x", "two"}), tensor_of(f32, {2}, {99, 98})) == "");
  CHECK(mismatch(result("Range", {"two", "top", "step"}), tensor_of(i64, {3}, {2, 42, 82})) == "");
}

}  // namespace
}  // namespace vkc

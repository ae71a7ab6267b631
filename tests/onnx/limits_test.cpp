// Files past each stated limit, and files that a careful reading found to be mishandled.
#include "core/limits.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "onnx/onnx_writer.h"
#include "support/compare.h"

namespace vkc {
namespace {

using doctest::Contains;

std::string numbered(int number) { return "t" + std::to_string(number); }

Message graph_attribute(std::string_view name, const Message& graph) {
  return field(5, field(1, name) + field(20, 5) + field(6, graph));
}

Message one_node_graph(const Message& node, std::string_view output) {
  return field(1, node) + field(12, field(1, output));
}

Message if_node(const Message& then_branch, const std::string& output) {
  return node_message(
      "If", {"c"}, {output},
      graph_attribute("then_branch", then_branch) + graph_attribute("else_branch", field(12, field(1, "x"))));
}

OnnxWriter nested_ifs(int depth) {
  Message node = node_message("Neg", {"x"}, {numbered(depth)});
  for (int level = depth; level > 0; --level)
    node = if_node(one_node_graph(node, numbered(level)), numbered(level - 1));
  return OnnxWriter()
      .input("x", {1})
      .constant("c", tensor_of(boolean, {}, {1}))
      .add_to_graph(field(1, node))
      .outputs({"t0"});
}

/// Each function calls the next `calls` times.
OnnxWriter nested_functions(int depth, int calls, const std::string& name = "") {
  OnnxWriter model;
  for (int level = 0; level < depth; ++level) {
    Message body;
    for (int i = 0; i < calls; ++i) {
      const Message domain = level + 1 < depth ? field(7, "local") : "";
      body += field(7, node_message(domain.empty() ? "Neg" : numbered(level + 1), {numbered(i)},
                                    {numbered(i + 1)}, domain));
    }
    model.add_to_model(field(25, field(1, numbered(level)) + field(10, "local") + field(4, "t0") +
                                     field(5, numbered(calls)) + body));
  }
  return model.input("x", {1}).node("t0", {"x"}, {"y"}, field(7, "local") + field(3, name));
}

/// t0 goes through `count` nodes that each read the one before twice.
OnnxWriter doubling(OnnxWriter model, std::string_view type, int count, const Message& attributes = {}) {
  for (int i = 0; i < count; ++i) model.node(type, {numbered(i), numbered(i)}, {numbered(i + 1)}, attributes);
  return model.outputs({numbered(count)});
}

OnnxWriter vast_loop(const std::string& goes_on) {
  const Message parameters = field(11, field(1, "i")) + field(11, field(1, "c")) + field(11, field(1, "v"));
  const Message body = parameters + field(1, node_message("Neg", {"v"}, {"w"})) +
                       field(12, field(1, goes_on)) + field(12, field(1, "w"));
  return OnnxWriter()
      .input("x", {1})
      .input("b", {}, boolean)
      .ints("trips", {1'000'000'000})
      .node("Loop", {"trips", "", "x"}, {"y"}, graph_attribute("body", body));
}

TEST_CASE("past a limit, the refusal names it") {
  const auto relu_of = [](const Dims& dims) {
    return OnnxWriter().input("x", dims).node("Relu", {"x"}, {"y"});
  };
  const OnnxWriter size_plus_one = OnnxWriter()
                                       .input("x", {Dim::symbol("n")})
                                       .ints("one", {1})
                                       .node("Shape", {"x"}, {"s"})
                                       .node("Add", {"s", "one"}, {"t0"});
  const std::pair<OnnxWriter, const char*> cases[] = {
      {relu_of(Dims(max_rank + 1, 1)), "rank 17 is above the limit of 16"},
      {relu_of({1 << 20, 1 << 20}), "above the limit of 2147483647 elements"},
      {relu_of({max_tensor_bytes / 4 + 1}), "above the limit of 4294967296 for a tensor"},
      {nested_ifs(max_nesting + 1), "nested deeper than the limit of 64"},
      {nested_functions(max_nesting + 1, 1), "nested deeper than the limit of 64"},
      {nested_functions(40, 2), "above the limit of 1000000 nodes"},
      {nested_functions(18, 2, std::string(10'000, 'n')),
       "names and attributes are above the limit of 2 GiB"},
      {vast_loop("c"), "1000000000 trips, which is above the limit of 1000000"},
      {doubling(OnnxWriter().constant("t0", counting({1})), "Concat", 30, int_attribute("axis", 0)),
       "folding constants goes above the limit"},
      {doubling(size_plus_one, "Mul", 20).node("Expand", {"one", "t20"}, {"y"}), "too complex: the limit is"},
      {OnnxWriter()
           .input("x", {1, 1, 4})
           .node("MaxPool", {"x"}, {"y"},
                 ints_attribute("kernel_shape", {1}) + ints_attribute("strides", {1 << 30})),
       "strides: 1073741824 is past the limit of 16777216"},
  };
  for (const auto& [model, expected] : cases) CHECK(model.refusal().c_str() == Contains(expected));
}

TEST_CASE("a function's constants do not raise the limit on folding with each call") {
  const auto called_often = [](const Message& value, const Message& node) {
    const Message body = field(7, node_message("Constant", {}, {"k"}, value)) + field(7, node);
    OnnxWriter model;
    model.add_to_model(field(25, field(1, "F") + field(10, "local") + field(5, "r") + body));
    for (int i = 0; i < 300; ++i) model.node("F", {}, {numbered(i)}, field(7, "local"));
    return model.outputs({"t0"}).refusal();
  };
  // Each is a mebibyte.
  const Message tensor =
      field(5, field(1, "value") + field(20, 4) + field(5, tensor_message(counting({1 << 18}))));
  const Message list = ints_attribute("value_ints", Ints(1 << 17, 1));
  const Message keep = node_message("Identity", {"k"}, {"r"});
  const Message twice = node_message("Concat", {"k", "k"}, {"r"}, int_attribute("axis", 0));
  CHECK(called_often(tensor, keep) == "imported");
  CHECK(called_often(tensor, twice).c_str() == Contains("folding constants goes above the limit"));
  CHECK(called_often(list, keep).c_str() == Contains("folding constants goes above the limit"));
}

TEST_CASE("external weights are not copied without end") {
  const ScratchFolder folder;
  folder.write("w.bin", std::string(1001, 'w'));
  const auto import_at = [&](std::string_view offset) {
    const Message place = field(14, 1) + field(13, field(1, "location") + field(2, "w.bin")) +
                          field(13, field(1, "offset") + field(2, offset));
    OnnxWriter model;
    for (int i = 0; i <= max_external_copies; ++i)
      model.add_to_graph(field(5, tensor_header(f32, {250}) + field(8, numbered(i)) + place));
    return import_onnx(folder.write("m.onnx", model.outputs({numbered(max_external_copies)}).bytes()));
  };
  CHECK(import_at("0").ok());
  CHECK(import_at("1").status().message().c_str() == Contains("above the limit of 16 times its size"));
}

TEST_CASE("subgraphs and functions may be nested as deep as the limit") {
  for (const OnnxWriter& model : {nested_ifs(max_nesting), nested_functions(max_nesting, 1)})
    CHECK(mismatch(model.run({tensor_of(f32, {1}, {2})}), tensor_of(f32, {1}, {-2})) == "");
}

TEST_CASE("a long chain of crops of a symbolic size is not too complex") {
  constexpr int crops = 40;
  for (const auto& [start, stop] : {std::pair<int64_t, int64_t>{1, -1}, {0, -2}, {2, INT64_MAX}}) {
    OnnxWriter model =
        OnnxWriter().input("t0", {Dim::symbol("n")}).ints("start", {start}).ints("stop", {stop});
    for (int i = 0; i < crops; ++i) model.node("Slice", {numbered(i), "start", "stop"}, {numbered(i + 1)});
    model.outputs({numbered(crops)});
    const auto first = static_cast<double>(crops * start);
    CHECK(mismatch(model.run({counting({2 * crops + 2})}), tensor_of(f32, {2}, {first, first + 1})) == "");
    CHECK(model.run({counting({crops + 1})}).size() == 0);
  }
}

TEST_CASE("a vast trip count on a loop that may stop early is no bound") {
  CHECK(mismatch(vast_loop("b").run({tensor_of(f32, {1}, {2}), tensor_of(boolean, {}, {0})}),
                 tensor_of(f32, {1}, {-2})) == "");
}

TEST_CASE("a file past its limit is refused before it is read") {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.write("sparse", "");
  std::filesystem::resize_file(path, max_file_bytes + 1);
  CHECK(import_onnx(path).status().message().c_str() == Contains("above protobuf's limit of 2 GiB"));
  CHECK(Model::load(path).status().message().c_str() == Contains("above the limit of 8589934592 for a file"));
}

TEST_CASE("a subgraph that is damaged, or leaves an output without a value, is refused") {
  const auto with_branch = [](const Message& branch) {
    return OnnxWriter()
        .input("x", {})
        .input("c", {}, boolean)
        .add_to_graph(field(1, if_node(branch, "y")))
        .refusal();
  };
  CHECK(with_branch("\x0a\x7f").c_str() == Contains("\"then_branch\": its graph is damaged"));
  CHECK(with_branch(field(12, field(1, ""))).c_str() == Contains("an output of its subgraph has no value"));
}

TEST_CASE("of several opsets for the standard domain, the highest holds") {
  const OnnxWriter model =
      OnnxWriter(14).input("x", {1}).node("HardSwish", {"x"}, {"y"}).add_to_model(field(8, field(2, 7)));
  CHECK(model.refusal() == "imported");
}

TEST_CASE("a boolean that is stored as any byte but 0 comes out as 1") {
  const OnnxWriter model =
      OnnxWriter().add_to_graph(field(5, tensor_header(boolean, {1}) + field(8, "y") + field(9, "\x80")));
  CHECK(std::to_integer<int>(model.run({}).bytes()[0]) == 1);
}

}  // namespace
}  // namespace vkc

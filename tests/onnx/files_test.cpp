// Files as exporters write them, and files that must be refused.
#include <doctest/doctest.h>

#include "core/files.h"
#include "file/tensor_file.h"
#include "import.h"
#include "onnx/onnx_writer.h"
#include "operators/table.h"
#include "support/compare.h"

namespace vkc {
namespace {

using doctest::Contains;

OnnxWriter with_input(int64_t opset = 17) { return OnnxWriter(opset).input("x", {2, 3}); }

/// y = w, where w is two floats in another file.
Message external_model(std::string_view location, std::string_view offset) {
  const auto entry = [](std::string_view key, std::string_view value) {
    return field(13, field(1, key) + field(2, value));
  };
  const Message tensor = tensor_header(f32, {2}) + field(8, "w") + field(14, 1) +
                         entry("location", location) + entry("offset", offset);
  return OnnxWriter().add_to_graph(field(5, tensor)).node("Identity", {"w"}, {"y"}).bytes();
}

const std::string one_and_two("\0\0\x80\x3f\0\0\0\x40", 8);

Message function(std::string_view name, const Message& body) {
  return field(25, field(1, name) + field(10, "local") + field(4, "a") + field(5, "b") + body);
}

TEST_CASE("a file that is not a whole model is told apart by what it is") {
  const Message model = with_input().node("Relu", {"x"}, {"y"}).bytes();
  const ScratchFolder folder;
  const auto refusal = [&](std::string_view bytes) {
    return import_onnx(folder.write("m.onnx", bytes)).status().message();
  };
  CHECK(refusal("").c_str() == Contains("m.onnx: expected an ONNX model, found an empty file"));
  CHECK(refusal("<!DOCTYPE html>").c_str() == Contains("found an HTML page"));
  CHECK(refusal("Entry not found").c_str() == Contains("found a file that starts with \"Entry not fo\""));
  CHECK(refusal("version https://git-lfs.github.com/spec/v1\n").c_str() == Contains("git lfs pull"));
  for (size_t size = 1; size < model.size(); ++size)
    CHECK(refusal(model.substr(0, size)).c_str() == Contains("truncated"));
}

TEST_CASE("a refusal names the file, the node and what is wrong") {
  const std::pair<OnnxWriter, const char*> cases[] = {
      {with_input().node("Resize", {"x"}, {"y"}, field(3, "head/resize") + string_attribute("mode", "area")),
       "model.onnx: node \"head/resize\" (Resize): mode \"area\" is not in ONNX; expected nearest, linear or "
       "cubic"},
      {with_input().node("Relu", {"x"}, {"y"}, field(7, "com.example")),
       "node \"y\" (Relu): operator \"Relu\" of domain \"com.example\" is not supported; export"},
      {with_input().node("Odd\x1b[0m", {"x"}, {"y"}), "operator \"Odd\\x1b[0m\" of domain \"ai.onnx\""},
      {with_input().node("Relu", {"x"}, {"y"}, float_attribute("alpha", 1)),
       "attribute \"alpha\" is unknown"},
      {with_input().node("Relu", {"x", "x"}, {"y"}), "input 1 is unknown"},
      {with_input().node("Relu", {"x"}, {"y", "z"}), "output 1 (\"z\") is unknown"},
      {with_input().node("Add", {"x"}, {"y"}), "input 1 is missing"},
      {with_input().node("Concat", {"x"}, {"y"}), "attribute \"axis\" is missing"},
      {with_input().node("Elu", {"x"}, {"y"}, int_attribute("alpha", 1)),
       "expected a float, found an integer"},
      {with_input().node("Cast", {"x"}, {"y"}, int_attribute("to", 16)),
       "element type bfloat16 is not supported"},
      {with_input().input("z", {4}).node("Add", {"x", "z"}, {"y"}),
       "(Add): shapes 2x3 and 4 do not broadcast"},
      {with_input(6).node("Add", {"x", "x"}, {"y"}, int_attribute("broadcast", 1)),
       "attribute \"broadcast\""},
      {with_input(12).node("HardSwish", {"x"}, {"y"}), "expected opset 14 to"},
      {with_input(onnx::newest_opset + 1).node("Relu", {"x"}, {"y"}), "expected opset 1 to"},
      {with_input().node("Relu", {"ghost"}, {"y"}), "defines tensor \"ghost\""},
      {with_input().node("Relu", {"x"}, {"z"}), "defines tensor \"y\""},
      {with_input().node("Relu", {"x"}, {"y"}).node("Abs", {"x"}, {"y"}), "tensor \"y\" is defined twice"},
      {with_input().node("Add", {"x", "z"}, {"y"}).node("Abs", {"y"}, {"z"}), "break the cycle"},
      {with_input().add_to_graph(field(5, tensor_header(f32, {9}) + field(8, "y") + field(9, "abcd"))),
       "initialiser \"y\": float32 9 needs 36 bytes, but there are 4"},
      {with_input()
           .node("F", {"x"}, {"y"}, field(7, "local"))
           .add_to_model(function("F", field(7, node_message("F", {"a"}, {"b"}, field(7, "local"))))),
       "a function must not call itself"},
  };
  for (const auto& [model, expected] : cases) CHECK(model.refusal().c_str() == Contains(expected));
}

TEST_CASE("no operator crashes on inputs of the wrong number, rank or type") {
  const std::string table = onnx::operator_table();
  const Message attributes[] = {"", ints_attribute("kernel_shape", {2})};
  int refusals = 0;
  for (size_t row = table.find("\n| A"); row != std::string::npos; row = table.find("\n| ", row + 1)) {
    const std::string name = table.substr(row + 3, table.find(' ', row + 3) - row - 3);
    for (const Tensor& x : {counting({}), counting({0}), counting({1, 2, 3}), tensor_of(i64, {2}, {1, -7})}) {
      for (const size_t count : {0, 1, 2, 4}) {
        OnnxWriter model(onnx::newest_opset);
        model.constant("x", x).node(name, Words(count, "x"), {"y"},
                                    attributes[name.ends_with("Pool") ? 1 : 0]);
        const std::string refusal = model.refusal();
        if (refusal == "imported") continue;
        ++refusals;
        CHECK(refusal.c_str() == Contains(("model.onnx: node \"y\" (" + name + "): ").c_str()));
      }
    }
  }
  CHECK(refusals > 1000);
}

TEST_CASE("nodes may come in any order, and initialisers may be listed as inputs") {
  const OnnxWriter model = OnnxWriter(8)
                               .input("w", {2})
                               .input("x", {2})
                               .constant("w", tensor_of(f32, {2}, {10, 20}))
                               .node("Add", {"z", "w"}, {"y"})
                               .node("Neg", {"x"}, {"z"});
  CHECK(mismatch(model.run({counting({2})}), tensor_of(f32, {2}, {10, 19})) == "");
  const Model overridden = must(model.import({.constants = {{"w", counting({2})}}}));
  CHECK(mismatch(run_model(overridden, {counting({2})})[0], tensor_of(f32, {2}, {0, 0})) == "");
}

TEST_CASE("a function takes its caller's attributes, or else its own defaults") {
  const Message reference = field(5, field(1, "alpha") + field(21, "slope"));
  Message fallback = float_attribute("slope", 2);
  fallback[0] = field(11, "")[0];
  const Message leaky =
      function("Leaky", fallback + field(7, node_message("LeakyRelu", {"a"}, {"b"}, reference)));
  const OnnxWriter model = OnnxWriter()
                               .input("x", {1})
                               .add_to_model(leaky)
                               .node("Leaky", {"x"}, {"z"}, field(7, "local"))
                               .node("Leaky", {"z"}, {"y"}, field(7, "local") + float_attribute("slope", 5));
  CHECK(mismatch(model.run({tensor_of(f32, {1}, {-1})}), tensor_of(f32, {1}, {-10})) == "");
}

TEST_CASE("external weights are read at any offset, from within the model's folder only") {
  const ScratchFolder folder;
  folder.write("model/data/w.bin", "abc" + one_and_two);
  const std::filesystem::path outside = folder.write("outside.bin", one_and_two);
  std::filesystem::create_symlink(outside, folder.path() / "model/link.bin");
  const auto import = [&](std::string_view location, std::string_view offset) {
    return import_onnx(folder.write("model/m.onnx", external_model(location, offset)));
  };
  CHECK(mismatch(run_model(must(import("data/w.bin", "3")), {})[0], tensor_of(f32, {2}, {1, 2})) == "");
  CHECK(import("data/w.bin", "4").status().message().c_str() == Contains("that file has 11 bytes"));
  CHECK(import("data/w.bin", "-1").status().message().c_str() ==
        Contains("expected a number for the offset"));
  CHECK(import("gone.bin", "0").status().message().c_str() == Contains("gone.bin: cannot read it"));
  for (const std::string& location : Words{"../outside.bin", "link.bin", outside.string()}) {
    CHECK(import(location, "0").status().message().c_str() == Contains("outside the model's folder"));
  }
}

TEST_CASE("a model and its weights may both be links into one store") {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder.path() / "view");
  std::filesystem::create_symlink(folder.write("store/1", external_model("w.bin", "0")),
                                  folder.path() / "view/m.onnx");
  std::filesystem::create_symlink(folder.write("store/2", one_and_two), folder.path() / "view/w.bin");
  CHECK(mismatch(run_model(must(import_onnx(folder.path() / "view/m.onnx")), {})[0],
                 tensor_of(f32, {2}, {1, 2})) == "");
}

TEST_CASE("a tensor file is read from raw or typed fields, and a container or string is refused by name") {
  const ScratchFolder folder;
  const auto read = [&](const Message& bytes) { return read_onnx_tensor(folder.write("t.pb", bytes)); };
  CHECK(mismatch(must(read(tensor_message(counting({2, 2})))), counting({2, 2})) == "");
  CHECK(mismatch(must(read(tensor_header(f16, {}) + field(5, 0xc000))), tensor_of(f16, {}, {-2})) == "");
  CHECK(mismatch(must(read(tensor_header(i8, {1}) + field(5, -3))), tensor_of(i8, {1}, {-3})) == "");
  CHECK(read(field(2, 8) + field(6, "text")).status().message().c_str() == Contains("element type string"));
  const Message sequence = field(1, "s") + field(2, 1) + field(3, tensor_message(counting({2})));
  CHECK(read(sequence).status().message().c_str() == Contains("found a sequence"));
  CHECK(read(tensor_header(i32, {2}) + field(5, 1)).status().message().c_str() ==
        Contains("needs 2 elements"));
}

TEST_CASE("an input that decides structure must be frozen, and only such an input is frozen unasked") {
  const OnnxWriter model = with_input()
                               .input("new shape", {1}, i64)
                               .input("floor", {})
                               .node("Reshape", {"x", "new shape"}, {"z"})
                               .node("Clip", {"z", "floor"}, {"y"});
  CHECK(model.refusal().c_str() == Contains("freeze it with --constant new shape=FILE"));
  const Tensors inputs = {counting({2, 3}), tensor_of(i64, {1}, {6}), counting({})};
  const FrozenImport imported =
      must(import_freezing_structure(ScratchFolder().write("m.onnx", model.bytes()), inputs));
  CHECK(imported.input_names == Words{"x", "new shape", "floor"});
  CHECK(imported.frozen == Words{"new shape"});
  CHECK(imported.model.outputs()[0].type.dims == Dims{6});
}

TEST_CASE("data is not frozen even when a shape is computed from it") {
  const OnnxWriter model =
      OnnxWriter().input("x", {2, 1}, i64).node("ReduceMax", {"x"}, {"n"}).node("Expand", {"x", "n"}, {"y"});
  const Result<FrozenImport> imported = import_freezing_structure(
      ScratchFolder().write("m.onnx", model.bytes()), Tensors{tensor_of(i64, {2, 1}, {1, 2})});
  CHECK(imported.status().message().c_str() == Contains("is computed from data"));
}

TEST_CASE("docs/operators.md ends with the importer's table") {
  const FileBytes file = must(read_file(VKC_OPERATORS_PAGE));
  const std::string page(reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size());
  const std::string expected = page.substr(0, page.find("| operator |")) + onnx::operator_table();
  if (page != expected) must(write_file(VKC_FRESH_OPERATORS_PAGE, std::as_bytes(std::span(expected))));
  INFO("to update it: cp " VKC_FRESH_OPERATORS_PAGE " " VKC_OPERATORS_PAGE);
  CHECK((page == expected));
}

}  // namespace
}  // namespace vkc

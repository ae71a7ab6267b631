#include "checks.h"
#include "core/files.h"
#include "dim_value/dim_value.h"
#include "map/map.h"
#include "model/model_access.h"
#include "passes/specialize.h"
#include "reshape/reshape.h"

namespace vkc {
namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() { fs::create_directory(path_); }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_ = fs::temp_directory_path() / ("vkc-test-" + std::to_string(std::random_device()()));
};

/// "pairs" [n / 2, 2] = "a" [n] + "b" [n].
Model add_in_pairs() {
  Builder b;
  const Dim n = Dim::symbol("n");
  const Value sum = vkc::apply(op::Map{ScalarOp::add}, {b.input("a", f32, {n}), b.input("b", f32, {n})});
  b.output("pairs", apply_as({"\"pair up\" (Reshape)"}, op::Reshape{{floor_div(n, 2), 2}}, {sum}));
  return must(compile(b));
}

Status run_with(Session& session, const Floats& a, const Floats& b) {
  VKC_TRY(session.set_input("a", tensor_of(f32, {std::ssize(a)}, a)));
  VKC_TRY(session.set_input("b", tensor_of(f32, {std::ssize(b)}, b)));
  return session.run();
}

TEST_CASE("a session serves one size after another, and outlives its model") {
  Session session = must(add_in_pairs().create_cpu_session());
  must(run_with(session, {1, 2}, {10, 20}));
  const Tensor first = must(session.output("pairs"));
  must(run_with(session, {1, 2, 3, 4}, {1, 1, 1, 1}));
  CHECK(mismatch(must(session.output("pairs")), tensor_of(f32, {2, 2}, {2, 3, 4, 5})) == "");
  CHECK(mismatch(first, tensor_of(f32, {1, 2}, {11, 22})) == "");
  must(run_with(session, {}, {}));
  CHECK(must(session.output("pairs")).shape() == Shape{0, 2});
}

TEST_CASE("a session says what is wrong with a call, and works afterwards") {
  Session session = must(add_in_pairs().create_cpu_session());
  check_refused(session.run(), "input \"a\" has no value");
  check_refused(session.output("pairs"), "until run() succeeds");
  check_refused(session.output("sum"), "use \"pairs\"");
  check_refused(session.set_input("c", Tensor()), "use one of \"a\", \"b\"");
  check_refused(session.set_input("a", tensor_of(i32, {1}, {1})), "expected float32 elements, found int32");
  check_refused(session.set_input("a", tensor_of(f32, {1, 1}, {1})), "expected shape (n), found 1x1");
  check_refused(run_with(session, {1, 2}, {1, 2, 3, 4}), "as dimension \"n\" has elsewhere");
  check_refused(run_with(session, {1, 2, 3}, {1, 2, 3}), "node \"pair up\" (Reshape): shape 3");
  CHECK(run_with(session, {1, 2}, {1, 2}).ok());
}

TEST_CASE("an input that comes straight out does not follow the caller's memory") {
  Builder b;
  b.output("y", b.input("x", f32, {1}));
  Session session = must(must(compile(b)).create_cpu_session());
  std::array<float, 1> memory = {1};
  must(session.set_input("x", must(Tensor::borrow(f32, {1}, std::as_bytes(std::span(memory))))));
  must(session.run());
  memory[0] = 2;
  CHECK(to_doubles(must(session.output("y"))) == Floats{1});
}

TEST_CASE("compile reports the builder's first error, or that there is no output") {
  Builder b;
  const Value x = b.input("x", f32, {2});
  check_refused(compile(b), "no outputs");
  b.output("y", vkc::apply(op::Reshape{{3}}, {x}));
  b.input("x", f32, {2});
  check_refused(compile(b), "cannot become 3");
}

TEST_CASE("a call binds the model's symbols to the caller's sizes") {
  Builder b;
  const Dim n = Dim::symbol("n");
  const Value x = vkc::apply(op::Reshape{{n * 4}}, {b.input("x", f32, {n, 4})});
  const Value pairs = b.call(add_in_pairs(), {x, x})[0];
  CHECK(pairs.dims() == Dims{n * 2, 2});
  b.output("y", pairs);
  const Tensors got =
      run_on_cpu(ModelAccess::graph(must(compile(b))), Tensors{tensor_of(f32, {1, 4}, {1, 2, 3, 4})});
  CHECK(mismatch(got[0], tensor_of(f32, {2, 2}, {2, 4, 6, 8})) == "");
}

TEST_CASE("a call with the wrong arguments is refused") {
  const auto call_with = [](const Types& types) {
    Builder b;
    Values arguments;
    for (const TensorType& type : types)
      arguments.push_back(b.input(std::to_string(arguments.size()), type.dtype, type.dims));
    CHECK(!b.call(add_in_pairs(), arguments).at(0).valid());
    return b.status();
  };
  check_refused(call_with({{f32, {2}}}), "of the called model was given no value");
  check_refused(call_with({{i32, {2}}, {f32, {2}}}), "expected float32 2, found int32 2");
  check_refused(call_with({{f32, {2}}, {f32, {4}}}), "input \"b\" of the called model: expected float32 2");
  check_refused(call_with({{f32, {2, 2}}, {f32, {4}}}), "found float32 2x2");
  check_refused(call_with({{f32, {3}}, {f32, {3}}}), "node \"pair up\" (Reshape)");

  Builder b;
  const Value foreign = Builder().input("x", f32, {2});
  b.call(add_in_pairs(), {foreign, foreign});
  check_refused(b.status(), "another builder");
}

TEST_CASE("specialising folds sizes to constants, and refuses one without a value") {
  Example e;
  const Dim n = Dim::symbol("n");
  e.symbolic_input({n}, {3});
  e.output(e.map(ScalarOp::neg, {e.node(op::DimValue{{n * 2, floor_div(12, n)}})}));
  const Graph graph = must(specialize(e.graph(), std::vector<Shape>{{3}}));
  REQUIRE(graph.nodes().empty());
  CHECK(to_ints(*graph.constant(graph.outputs()[0].id)) == Ints{-6, -4});
  check_refused(specialize(e.graph(), std::vector<Shape>{{0}}), "floor_div(12, 0)");
}

TEST_CASE("a saved model loads from a path and from memory") {
  const Folder folder;
  const fs::path path = folder.path() / "модель 1.vkc";
  must(add_in_pairs().save(path));
  const FileBytes file = must(read_file(path));
  for (const Model& model : {must(Model::load(path)), must(Model::load_from_memory(file.bytes))}) {
    Session session = must(model.create_cpu_session());
    must(run_with(session, {1, 2}, {3, 4}));
    CHECK(to_doubles(must(session.output("pairs"))) == Floats{4, 6});
  }
}

TEST_CASE("errors about files name the path") {
  const Folder folder;
  check_refused(Model::load(folder.path() / "none.vkc"), "none.vkc: cannot read it");
  check_refused(Model::load(folder.path()), "found a folder");
  check_refused(Model::load(folder.path() / "\x1b[2J"), "\\x1b[2J");
  check_refused(add_in_pairs().save(folder.path() / "none" / "m.vkc"), "m.vkc: cannot write it");
  must(write_file(folder.path() / "empty.vkc", {}));
  check_refused(Model::load(folder.path() / "empty.vkc"), "empty.vkc: expected a vkc blob");
}

TEST_CASE("writing replaces a file through its link, and a failure leaves nothing behind") {
  const Folder folder;
  const std::array<std::byte, 3> bytes = {};
  must(write_file(folder.path() / "file", {}));
  fs::create_symlink("file", folder.path() / "link");
  must(write_file(folder.path() / "link", bytes));
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(fs::file_size(folder.path() / "file") == 3);
  fs::create_directory(folder.path() / "taken");
  check_refused(write_file(folder.path() / "taken", bytes), "cannot write it");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 3);
}

}  // namespace
}  // namespace vkc

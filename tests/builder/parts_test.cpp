// Indexing, indexed assignment, and the pass that merges its pieces.
#include <functional>
#include <numeric>

#include "compiler/checks.h"
#include "lower/lower.h"
#include "model/model_access.h"
#include "passes/passes.h"
#include "passes/specialize.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

template <class X>
concept CanAssignToPart = requires(X x, Value y) {
  x[0] = y;
};
template <class X>
concept CanAssignToPartOfPart = requires(X x, Value y) {
  x[0][1] = y;
};
static_assert(CanAssignToPart<Value> && !CanAssignToPart<const Value> && !CanAssignToPartOfPart<Value>);

using Edit = std::function<void(Value&)>;

Model edited(const Edit& edit, const Dims& dims) {
  Builder builder;
  Value x = builder.input("x", f32, dims);
  edit(x);
  builder.output("y", x);
  return must(compile(builder));
}

Value positions(const Value& near, const Floats& values) { return Builder::of(near).vector(values, i32); }

TEST_CASE("indexing and assigning give what NumPy gives, for fixed and symbolic sizes") {
  struct Case {
    const char* numpy;
    Edit edit;
    Shape shape;
    Floats values;
  };
  // clang-format off
  const Case cases[] = {
      {"x[-1]", [](Value& x) { x = x[-1]; }, {4}, {8, 9, 10, 11}},
      {"x[1, -2]", [](Value& x) { x = x[{1, -2}]; }, {}, {6}},
      {"x[:, 1:-1]", [](Value& x) { x = x[{all, Slice{1, -1}}]; }, {3, 2}, {1, 2, 5, 6, 9, 10}},
      {"x[::-2, 3:0:-2]", [](Value& x) { x = x[{Slice{.step = -2}, Slice{3, 0, -2}}]; }, {2, 2}, {11, 9, 3, 1}},
      {"x[..., None, 0]", [](Value& x) { x = x[{ellipsis, new_axis, 0}]; }, {3, 1}, {0, 4, 8}},
      {"x[-9:99, 7:]", [](Value& x) { x = x[{Slice{-9, 99}, Slice{7}}]; }, {3, 0}, {}},
      {"x[1:, [3, -4]]", [](Value& x) { x = x[{Slice{1}, positions(x, {3, -4})}]; }, {2, 2}, {7, 4, 11, 8}},
      {"x[1] = -1", [](Value& x) { x[1] = -1; }, {3, 4}, {0, 1, 2, 3, -1, -1, -1, -1, 8, 9, 10, 11}},
      {"x[0] = x[-1]", [](Value& x) { x[0] = x[-1]; }, {3, 4}, {8, 9, 10, 11, 4, 5, 6, 7, 8, 9, 10, 11}},
      {"x[1:, 1:3] *= 10", [](Value& x) { x[{Slice{1}, Slice{1, 3}}] *= 10; }, {3, 4}, {0, 1, 2, 3, 4, 50, 60, 7, 8, 90, 100, 11}},
      {"x[::2, ::-3] = [20, 30]", [](Value& x) { x[{Slice{.step = 2}, Slice{.step = -3}}] = Builder::of(x).vector({20, 30}); },
       {3, 4}, {30, 1, 2, 20, 4, 5, 6, 7, 30, 9, 10, 20}},
      {"x[:, [2, 0]] = x[:, :2]", [](Value& x) { x[{all, positions(x, {2, 0})}] = x[{all, Slice{0, 2}}]; },
       {3, 4}, {1, 1, 0, 3, 5, 5, 4, 7, 9, 9, 8, 11}},
      {"x[5::2] = 1", [](Value& x) { x[Slice{5, {}, 2}] = 1; }, {3, 4}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
      {"old = x.copy(); x[...] = 0; x = old[0]", [](Value& x) { const Value old = x; x[ellipsis] = 0; x = old[0]; }, {4}, {0, 1, 2, 3}},
      {"row = x[0]; row = x[1]; x = x[0] + row", [](Value& x) { auto row = x[0]; row = x[1]; x = x[0] + row; }, {4}, {4, 6, 8, 10}},
  };
  // clang-format on
  Floats counting(12);
  std::iota(counting.begin(), counting.end(), 0);
  for (const Case& c : cases) {
    CAPTURE(std::string(c.numpy));
    for (const Dims& dims : {Dims{3, 4}, Dims{Dim::symbol("rows"), Dim::symbol("columns")}}) {
      const Tensors y =
          run_on_cpu(ModelAccess::graph(edited(c.edit, dims)), Tensors{tensor_of(f32, {3, 4}, counting)});
      CHECK(mismatch(y[0], tensor_of(f32, c.shape, c.values)) == "");
    }
  }
}

TEST_CASE("a wrong index names the call and the shapes") {
  // clang-format off
  const std::pair<Edit, std::string> cases[] = {
      {[](Value& x) { x = x[{all, -5}]; }, "indexing: axis 1 of shape 2x4x3: index -5 is out of range"},
      {[](Value& x) { x = x[{0, 0, 0, 0}]; }, "4 indices are too many for shape 2x4x3"},
      {[](Value& x) { x = x[{ellipsis, ellipsis}]; }, "at most one ellipsis"},
      {[](Value& x) { x = x[Slice{.step = 0}]; }, "step must not be 0"},
      {[](Value& x) { x = x[x > 0]; }, "for a mask use where()"},
      {[](Value& x) { x = x[{0, all, positions(x, {1})}]; }, "index in two steps"},
      {[](Value& x) { x[0] = x; }, "indexed assignment: shape 2x4x3 does not broadcast to 4x3"},
      {[](Value& x) { x[0] = cast(x[1], i32); }, "expected float32 elements, found int32"},
      {[](Value& x) { x[0] = Builder().scalar(1); }, "another builder"},
  };
  // clang-format on
  for (const auto& [edit, words] : cases) {
    Builder builder;
    Value x = builder.input("x", f32, {2, 4, 3});
    edit(x);
    check_refused(builder.status(), words);
  }
}

TEST_CASE("arithmetic on the slices of one tensor takes one dispatch, and gives the same bits") {
  const auto normalize = [](Value& x, const std::vector<Index>& part, int c) {
    x = with_part(x, part, (part_of(x, part) - (100.5 + c)) / (57.1 + c));
  };
  // clang-format off
  const std::pair<const char*, Edit> cases[] = {
      {"planes", [&](Value& x) { for (const int c : {0, 1, 2}) normalize(x, {all, c}, c); }},
      {"interleaved, in any order", [&](Value& x) { for (const int c : {2, 0, 3, 1}) normalize(x, {ellipsis, c}, c); }},
      {"one of the slices", [&](Value& x) { normalize(x, {all, Slice{1, 2}}, 1); }},
      {"one step at a time", [](Value& x) {
        for (const int c : {0, 1, 2}) x[{all, c}] -= c + 1;
        for (const int c : {0, 1, 2}) x[{all, c}] *= c + 2;
      }},
      {"steps that differ", [](Value& x) { x[{all, 0}] = relu(x[{all, 0}]); x[{all, Slice{1}}] = 3 * x[{all, Slice{1}}]; }},
      {"a function that all share", [](Value& x) { for (const int c : {0, 1, 2}) x[{all, c}] = tanh(c - x[{all, c}]); }},
      {"gathered and reversed", [](Value& x) {
        const auto plane = [&](int c) { return take(x, Builder::of(x).scalar(c, i64), 1) * (c + 2); };
        x = stack({plane(2), plane(1), plane(0)}, 1);
      }},
  };
  // clang-format on
  for (const auto& [name, edit] : cases) {
    const std::string description = name;
    CAPTURE(description);
    Example e;
    Value x = e.symbolic_input({2, 3, Dim::symbol("height"), 4}, {2, 3, 5, 4});
    edit(x);
    e.output(x);
    const Graph graph = must(specialize(must(optimize(e.graph())), std::vector<Shape>{{2, 3, 5, 4}}));
    CHECK(must(lower(graph, {})).dispatches.size() == 1);
    CHECK(std::ranges::equal(run_on_cpu(graph, e.inputs())[0].bytes(),
                             run_on_cpu(e.graph(), e.inputs())[0].bytes()));
  }
}

TEST_CASE("any sequence of assignments keeps its result through the passes") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](int64_t count) { return static_cast<int64_t>(random() % count); };
    Example e(seed);
    Value x = e.input({3, 3, 1, 3});
    const Value other = e.input({3, 3, 1, 3});
    const int64_t usual_axis = below(4);
    for (int64_t edits = 1 + below(4); edits > 0; --edits) {
      const bool keeps_axis = below(2) == 0;
      const auto part = [&] {
        std::vector<Index> indices(below(5) == 0 && !keeps_axis ? below(2) : usual_axis, all);
        const int64_t at = below(x.dim(std::ssize(indices)).value());
        indices.push_back(keeps_axis ? Index(Slice{at, at + 1}) : Index(at));
        return indices;
      };
      const std::vector<Index> target = part();
      Value piece = part_of(below(8) == 0 ? other : x, below(4) == 0 ? part() : target);
      const Dims dims = part_of(x, target).dims();
      if (element_count(piece.dims()) != element_count(dims)) continue;
      const auto number = static_cast<double>(below(3));
      const Value choices[] = {piece,          piece - number, number - piece,
                               piece * number, tanh(piece),    minimum(piece, number) + 1};
      x = with_part(x, target, reshape(choices[below(6)], dims));
    }
    e.output(x);
    check_same_results(must(optimize(e.graph())), e);
  }
}

}  // namespace
}  // namespace vkc

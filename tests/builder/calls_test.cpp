// Parameters, models as functions, and what only the public builder offers of the layers.
#include <functional>

#include "blob/blob.h"
#include "compiler/checks.h"
#include "model/model_access.h"
#include "session/engine.h"
#include "support/vulkan_check.h"
#include "vkc/functions.h"

namespace vkc {
namespace {

/// sum = a * gain + b, and its int32 `sign`.
Model mixer() {
  Builder b;
  const Value a = b.input("a", f32, {2});
  const Value gain = b.parameter("gain", 2);
  const Value total = a * gain + b.input("b", f32, {2});
  b.output("sum", total);
  b.output("sign", cast(sign(total), i32));
  return must(compile(b));
}

Floats result(Session& session, std::string_view name = "y") {
  must(session.run());
  return to_doubles(must(session.output(name)));
}

Floats result(const Builder& builder) {
  Session session = must(must(compile(builder)).create_cpu_session());
  return result(session);
}

TEST_CASE(
    "arguments go by position or name, and an input left to its default becomes the caller's parameter") {
  const Model model = mixer();
  Builder b;
  const Value x = b.vector({1, -2});
  const Value y = b.vector({10, 20});
  b.output("y", concat({b.call(model, {x, y})[0], b.call(model, {{"b", x}, {"a", y}})["sum"],
                        b.call(model, {x, b.scalar(3), y})["sum"],
                        cast(b.call(model, {{"a", x}, x})["sign"], f32)},
                       0));
  const Model caller = must(compile(b));
  REQUIRE(caller.inputs().size() == 1);

  Session session = must(caller.create_session(validated_device()));
  CHECK(result(session) == Floats{12, 16, 21, 38, 13, 14, 1, -1});
  const Plan* plan = SessionAccess::engine(session).plan();
  must(session.set_input("gain", tensor_of(f32, {}, {-2})));
  CHECK(result(session) == Floats{8, 24, -19, -42, 13, 14, -1, 1});
  CHECK(SessionAccess::engine(session).plan() == plan);
}

TEST_CASE("a model that is called in a branch brings its parameter out of it") {
  Builder b;
  const Value x = b.parameter("x", tensor_of(f32, {2}, {1, 2}));
  b.output("y", choose(
                    x[0] > 0,
                    [&] {
                      return Values{b.call(mixer(), {x, x})[0]};
                    },
                    [&] { return Values{x}; })[0]);
  CHECK(result(b) == Floats{3, 6});
}

TEST_CASE("defaults and image ports last through a blob and through keep_outputs") {
  Builder b;
  const Value photo = b.image_input("photo");
  b.output("unused", cast(photo, f32) * 2);
  b.image_output("red", photo[{ellipsis, 0}] + b.parameter("lift", 7, u8));
  const std::vector<std::byte> blob = must(write_blob(ModelAccess::graph(must(compile(b)))));
  const Model whole = must(Model::load_from_memory(blob));
  const Model model = must(keep_outputs(whole, {"red"}));
  CHECK(model.inputs()[0].is_image);
  CHECK(to_doubles(model.inputs()[1].default_value.value_or(Tensor())) == Floats{7});
  REQUIRE(model.outputs().size() == 1);
  CHECK(model.outputs()[0].is_image);
  CHECK(ModelAccess::graph(model).nodes().size() < ModelAccess::graph(whole).nodes().size());
  check_refused(keep_outputs(whole, {"green"}), R"(use one of "unused", "red")");
}

TEST_CASE("a mistake names the call, and the shapes or the real names") {
  const Model model = mixer();
  using Mistake = std::function<void(Builder&, const Value&)>;
  // clang-format off
  const std::pair<Mistake, std::string> cases[] = {
      {[&](Builder& b, const Value& x) { b.call(model, {x, x})["total"]; }, R"(no output named "total"; use one of "sum", "sign")"},
      {[&](Builder& b, const Value& x) { b.call(model, {x, x})[2]; }, "none at position 2"},
      {[&](Builder& b, const Value& x) { b.call(model, {{"c", x}}); }, R"(no input named "c")"},
      {[&](Builder& b, const Value& x) { b.call(model, {{"a", x}, {"a", x}}); }, "given twice"},
      {[&](Builder& b, const Value& x) { b.call(model, {x, x, x, x}); }, "takes 3 input(s), but was given 4"},
      {[&](Builder& b, const Value& x) { b.parameter("gain", 5); b.call(model, {x, x}); }, R"(different inputs named "gain")"},
      {[](Builder& b, const Value& x) { b.image_output("y", x); }, "convert it with to_image"},
      {[](Builder& b, const Value& x) { layer_norm(x, 0, b.vector({1, 2, 3})); }, "layer_norm: mul: shapes 2 and 3 do not broadcast"},
      {[](Builder& b, const Value&) { conv(full(b, {1, 3, 4, 4}, 0), full(b, {2, 5, 1, 1}, 0)); }, "float32 1x3x4x4, float32 2x5x1x1"},
      {[](Builder&, const Value& x) { attention(x, x, x); }, "attention: expected queries"},
      {[](Builder&, const Value& x) { random_normal(x, {4}); }, "random_normal: "},
      {[](Builder&, const Value& x) { choose(x[0] > 0, [&] { return Values{x[7]}; }, [&] { return Values{x}; })[0]; }, "choose: indexing"},
  };
  // clang-format on
  for (const auto& [mistake, words] : cases) {
    Builder b;
    mistake(b, b.input("x", f32, {2}));
    check_refused(b.status(), words);
  }
}

TEST_CASE("no layer crashes on an empty value or one of the wrong rank") {
  using Layer = void (*)(const Value&);
  // clang-format off
  const Layer layers[] = {
      [](const Value& x) { lstm(x, {x, x}); },
      [](const Value& x) { linear_attention(x, x, x); },
      [](const Value& x) { causal_conv(x, x); },
      [](const Value& x) { update_cache(x, x, 1); },
      [](const Value& x) { deform_conv(x, x, {x}); },
      [](const Value& x) { fold(x, {2}, {1, 1}); },
      [](const Value& x) { lp_pool(x, 2, {2}); },
      [](const Value& x) { max_pool_with_indices(x, {2}); },
      [](const Value& x) { group_norm(x, 2, x, x); },
      [](const Value& x) { integer_conv(x, x); },
      [](const Value& x) { stft(x, 2, 1); },
      [](const Value& x) { affine_grid(x, {2, 2}); },
      [](const Value& x) { resize(x, {0}, {4}, {.scales = {1, 2}}); },
      [](const Value& x) { depth_to_space(x, 2); },
      [](const Value& x) { gather(x, x); },
      [](const Value& x) { det(x); },
      [](const Value& x) { top_k(x, 1, 1); },
  };
  // clang-format on
  for (const Layer layer : layers) {
    layer(Value());
    Builder b;
    layer(b.input("x", f32, {3}));
    CHECK_FALSE(b.status().ok());
  }
}

TEST_CASE("what ONNX does not exercise of the functions") {
  using Formula = Value (*)(const Value&);
  // clang-format off
  const std::pair<Formula, Floats> cases[] = {
      {[](const Value& x) { return resize(x, {-1}, {2}, {.interpolation = Interpolation::nearest}); }, {1, 3}},
      {[](const Value& x) { return norm(x, 3, {0}); }, {4.641589}},
      {[](const Value& x) { return one_hot(cast(x[Slice{0, 2}], i32) - 2, 2); }, {0, 1, 1, 0}},
      {[](const Value& x) { return slice(x, 0, cast(x[0], i32) - 9, cast(x[0], i32) - 19, -1); }, {}},
      {[](const Value& x) { return arange(Builder::of(x), counted_size(cast(x[2], i32), 8), f32); }, {0, 1, 2}},
      {[](const Value& x) {
         return space_to_depth(reshape(concat({x, -x}, 0), {1, 2, 2, 2}), 2, BlockOrder::channels_first);
       }, {1, 2, 3, 4, -1, -2, -3, -4}},
      {[](const Value& x) {
         return scan({x[0]}, {x}, [](const Values& sums, const Values& entries) { return Values(2, sums[0] + entries[0]); })[1];
       }, {2, 4, 7, 11}},
      {[](const Value& x) {
         return repeat({}, x[0] > 0, {x}, [](const Value&, const Values& y) { return Values{y[0][0] < 8, y[0] * 2}; })[0];
       }, {16, 32, 48, 64}},
  };
  // clang-format on
  for (const auto& [formula, values] : cases) {
    Builder b;
    b.output("y", formula(b.parameter("x", tensor_of(f32, {4}, {1, 2, 3, 4}))));
    const Floats found = result(b);
    CHECK(mismatch(tensor_of(f32, {std::ssize(found)}, found),
                   tensor_of(f32, {std::ssize(values)}, values)) == "");
  }
}

}  // namespace
}  // namespace vkc

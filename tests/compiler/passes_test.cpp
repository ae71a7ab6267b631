#include "passes/passes.h"

#include <cmath>

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "checks.h"
#include "concat/concat.h"
#include "conv/conv.h"
#include "conv_transpose/conv_transpose.h"
#include "core/text.h"
#include "map/map.h"
#include "pad/pad.h"
#include "pool/pool.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "resize/resize.h"
#include "slice/slice.h"
#include "softmax/softmax.h"
#include "support/random_graph.h"
#include "vkc/functions/selection.h"

namespace vkc {
namespace {

using S = ScalarOp;
using PoolKind = op::Pool::Kind;

Value nhwc(Example& e, const Value& x) { return e.transpose(x, {0, 2, 3, 1}); }
Value nchw(Example& e, const Value& x) { return e.transpose(x, {0, 3, 1, 2}); }
Value features(Example& e, DType dtype = f32) { return e.conv(e.input({2, 3, 5, 6}, {dtype}), 4, 3); }

Value padded(Example& e, const Value& x, double fill, op::Pad pad = {{0, 0, 1, 0}, {0, 0, 1, 2}}) {
  return e.node(std::move(pad), {x, e.constant(tensor_of(f32, {}, {fill}))});
}

/// Optimises with `result` as the last output, checks that nothing changed, and lists the nodes left.
std::string optimized(Example& e, const Value& result) {
  e.output(result);
  const Graph graph = must(optimize(e.graph()));
  check_same_results(graph, e);
  Words names;
  for (const Node& node : graph.nodes()) {
    const auto* map = node.op.as<op::Map>();
    names.emplace_back(map != nullptr ? name_of(map->operation) : node.op.name());
  }
  return join(names, " ");
}

struct Rewrite {
  const char* name;
  const char* nodes_left;
  Value (*build)(Example&);
};

void check_rewrites(std::initializer_list<Rewrite> rewrites) {
  for (const Rewrite& rewrite : rewrites) {
    INFO(std::string(rewrite.name));
    Example e;
    CHECK(optimized(e, rewrite.build(e)) == rewrite.nodes_left);
  }
}

TEST_CASE("constants fold and dead code goes, but unused inputs stay") {
  Example e;
  const Value x = e.input({3});
  e.map(S::mul, {e.input({3}), e.constant({3})});
  CHECK(optimized(e, e.map(S::add, {x, e.map(S::exp, {e.constant({3})})})) == "add");
  const Graph graph = must(optimize(e.graph()));
  CHECK(graph.inputs().size() == 2);
  CHECK(graph.value_count() == 4);
}

TEST_CASE("nodes that change nothing are removed") {
  const std::vector<Primitive> identities = {
      op::Reshape{{2, 3}}, op::Broadcast{{2, 3}}, op::Slice{{0, 0}, {1, 1}, {2, 3}},    op::Map{S::cast, f32},
      op::Resize{{2, 3}},  op::Concat{1},         op::Reduce{op::Reduce::Kind::sum, {}}};
  for (const Primitive& identity : identities) {
    INFO(std::string(identity.name()));
    Example e;
    CHECK(optimized(e, e.node(identity, {e.input({2, 3})})) == "");
  }
  check_rewrites({
      {"no pads", "",
       [](Example& e) {
         return padded(e, e.input({3}), 1, {{0}, {0}});
       }},
      {"axes in order", "",
       [](Example& e) {
         return e.transpose(e.input({2, 3}), {0, 1});
       }},
      {"times one", "",
       [](Example& e) {
         return e.map(S::mul, {e.constant({3}, {f32, 1, 1}), e.input({3})});
       }},
      {"empty part", "",
       [](Example& e) {
         return e.node(op::Concat{0}, {e.input({0}), e.input({3})});
       }},
  });
}

TEST_CASE("nodes that only keep the shape stay") {
  check_rewrites({
      {"reversal", "Slice",
       [](Example& e) {
         return e.node(op::Slice{{2}, {-1}, {3}}, {e.input({3})});
       }},
      {"square transpose", "Transpose",
       [](Example& e) {
         return e.transpose(e.input({3, 3}), {1, 0});
       }},
      {"scale above one", "Resize",
       [](Example& e) {
         return e.node(op::Resize{{3}, {1.2}}, {e.input({3})});
       }},
      {"ones that broadcast", "mul",
       [](Example& e) {
         return e.map(S::mul, {e.input({1}), e.constant({3}, {f32, 1, 1})});
       }},
      {"one over x", "div",
       [](Example& e) {
         return e.map(S::div, {e.constant({3}, {f32, 1, 1}), e.input({3})});
       }},
      {"a symbol that may be 1", "mul",
       [](Example& e) {
         return e.map(S::mul, {e.symbolic_input({Dim::symbol("n")}, {1}), e.constant({3}, {f32, 1, 1})});
       }},
  });
}

TEST_CASE("views merge, and a Map does its own broadcasting") {
  check_rewrites({
      {"reshapes", "Reshape",
       [](Example& e) {
         return e.node(op::Reshape{{3, 2}}, {e.node(op::Reshape{{6}}, {e.input({2, 3})})});
       }},
      {"reshape and back", "",
       [](Example& e) {
         return e.node(op::Reshape{{2, 3}}, {e.node(op::Reshape{{6}}, {e.input({2, 3})})});
       }},
      {"slices", "Slice",
       [](Example& e) {
         return e.node(op::Slice{{1}, {2}, {3}}, {e.node(op::Slice{{19}, {-3}, {7}}, {e.input({21})})});
       }},
      {"the other operand has the size", "add",
       [](Example& e) {
         return e.map(S::add, {e.node(op::Broadcast{{4, 3}}, {e.input({1, 3})}), e.input({4, 1})});
       }},
      {"only one of two can go", "Broadcast add",
       [](Example& e) {
         const auto rows = [&] { return e.node(op::Broadcast{{4, 3}}, {e.input({1, 3})}); };
         return e.map(S::add, {rows(), rows()});
       }},
      {"duplicates", "exp add",
       [](Example& e) {
         const Value x = e.input({3});
         return e.map(S::add, {e.map(S::exp, {x}), e.map(S::exp, {x})});
       }},
  });
}

TEST_CASE("per-channel arithmetic folds into a convolution") {
  for (const S operation : {S::add, S::sub, S::mul, S::div}) {
    for (const Shape& shape : {Shape{1, 6, 1, 1}, Shape{1, 1, 1, 1}}) {
      for (const bool transposed : {false, true}) {
        for (const bool constant_first : {false, true}) {
          INFO(std::string(name_of(operation)), " ", to_string(shape), " ", transposed, " ", constant_first);
          Example e;
          const Value x = e.input({2, 4, 3, 5});
          const Value y =
              transposed ? e.node(op::ConvTranspose{{}, 2}, {x, e.constant({4, 3, 2, 3}), e.constant({6})})
                         : e.conv(x, 6, 3, 2);
          const Value c = e.constant(shape, {f32, 0.5, 2});
          const std::string conv = transposed ? "ConvTranspose" : "Conv";
          CHECK(optimized(e, e.map(operation, constant_first ? Values{c, y} : Values{y, c})) ==
                (operation == S::div && constant_first ? conv + " div" : conv));
        }
      }
    }
  }
}

TEST_CASE("a batch norm folds whole, and its nodes' names stay") {
  for (const DType dtype : {f32, f16}) {
    Example e;
    const Value scaled = e.map(S::mul, {features(e, dtype), e.constant({1, 4, 1, 1}, {dtype})});
    CHECK(optimized(e, e.map(S::add, {scaled, e.constant({1, 4, 1, 1}, {dtype})})) == "Conv");
    CHECK(must(optimize(e.graph())).nodes()[0].origins == Origins{"0", "1", "2"});
  }
}

TEST_CASE("arithmetic stays after a convolution where folding would be wrong or wasteful") {
  check_rewrites({
      {"varies along the width", "Conv mul",
       [](Example& e) {
         return e.map(S::mul, {features(e), e.constant({1, 1, 1, 6})});
       }},
      {"widens the channels", "Conv mul",
       [](Example& e) {
         return e.map(S::mul, {e.conv(e.input({1, 2, 3, 3}), 1), e.constant({1, 4, 1, 1})});
       }},
      {"infinite factor", "Conv mul",
       [](Example& e) {
         const Value y = features(e);
         return e.map(S::mul, {y, e.number(HUGE_VAL, y)});
       }},
      {"division by zero", "Conv div",
       [](Example& e) {
         const Value y = features(e);
         return e.map(S::div, {y, e.number(0, y)});
       }},
      {"result used twice", "Conv mul",
       [](Example& e) {
         const Value y = features(e);
         e.output(y);
         return e.map(S::mul, {y, e.number(2, y)});
       }},
      {"weights fed at run time", "Conv mul",
       [](Example& e) {
         const Value y = e.node(op::Conv{}, {e.input({1, 2, 3, 3}), e.input({4, 2, 1, 1}), e.constant({4})});
         return e.map(S::mul, {y, e.number(2, y)});
       }},
  });
}

TEST_CASE("float16 weights are not folded out of their range") {
  for (const auto& [weight, factor] : {std::pair{300.0, 1000.0}, std::pair{1e-3, 1e-4}}) {
    Example e;
    const Value x = e.input({1, 2, 3, 3}, {f16, 0, 0.01 / weight});
    const Value y =
        e.node(op::Conv{}, {x, e.constant({4, 2, 1, 1}, {f16, 0, weight}), e.constant({4}, {f16, 0, 0})});
    CHECK(optimized(e, e.map(S::mul, {y, e.number(factor, y)})) == "Conv mul");
  }
}

TEST_CASE("folding into weights stops at the limit on folding") {
  constexpr int factors = 400;
  Example e;
  // The weights are a mebibyte.
  Value x = e.node(op::Conv{}, {e.input({1, 512, 1, 1}, {f64}), e.constant({256, 512, 1, 1}, {f64}),
                                e.constant({256}, {f64})});
  for (int i = 0; i < factors; ++i) x = e.map(ScalarOp::mul, {x, e.number(-1, x)});
  e.output(x);
  CHECK(must(fold_batch_norms(e.graph())).nodes().size() == 1 + factors - (256 + 32));
}

TEST_CASE("folding into shared weights leaves their other user alone") {
  Example e;
  const Value weights = e.constant({4, 2, 1, 1});
  const Value bias = e.constant({4});
  e.output(e.node(op::Conv{}, {e.input({1, 2, 3, 3}), weights, bias}));
  const Value y = e.node(op::Conv{}, {e.input({1, 2, 3, 3}), weights, bias});
  CHECK(optimized(e, e.map(S::mul, {y, e.number(3, y)})) == "Conv Conv");
}

TEST_CASE("only a spatial pad of zeros folds into a convolution") {
  check_rewrites({
      {"zeros", "Conv",
       [](Example& e) {
         return e.conv(padded(e, e.input({1, 2, 4, 4}), 0), 3, 3);
       }},
      {"symbolic", "Conv",
       [](Example& e) {
         return e.conv(padded(e, e.symbolic_input({1, 2, Dim::symbol("h"), 4}, {1, 2, 5, 4}), 0), 3, 3);
       }},
      {"ones", "Pad Conv",
       [](Example& e) {
         return e.conv(padded(e, e.input({1, 2, 4, 4}), 1), 3);
       }},
      {"channels", "Pad Conv",
       [](Example& e) {
         return e.conv(padded(e, e.input({1, 2, 4, 4}), 0, {{0, 0, 1, 1}, {0, 1, 0, 0}}), 3);
       }},
      {"reflection", "Pad Conv",
       [](Example& e) {
         return e.conv(
             padded(e, e.input({1, 2, 4, 4}), 0, {{0, 0, 1, 1}, {0, 0, 1, 1}, op::Pad::Mode::reflect}), 3);
       }},
  });
}

TEST_CASE("a pad folds into a pool only where the result is the same") {
  struct Row {
    op::Pool pool;
    double fill;
    bool after_relu;
    const char* nodes_left;
  };
  const Window own_pads = {.pads_begin = {1, 1}};
  const std::vector<Row> rows = {
      {{PoolKind::average, {3, 3}}, 0, false, "Pool"},
      {{PoolKind::average, {3, 3}}, 1, false, "Pad Pool"},
      {{PoolKind::average, {3, 3}, own_pads}, 0, false, "Pad Pool"},
      {{PoolKind::average, {3, 3}, own_pads, false, true}, 0, false, "Pool"},
      {{PoolKind::average, {2, 2}, {{3, 3}}, true}, 0, false, "Pad Pool"},
      {{PoolKind::max, {3, 3}}, 0, false, "Pad Pool"},
      {{PoolKind::max, {2, 2}}, -HUGE_VAL, false, "Pool"},
      {{PoolKind::max, {3, 3}}, 0, true, "max Pool"},
      {{PoolKind::max, {2, 2}}, 0, true, "max Pad Pool"},
  };
  for (const Row& row : rows) {
    INFO(to_string(Primitive(row.pool).attributes()), " fill ", row.fill);
    Example e;
    const Value x = e.input({1, 2, 5, 5});
    CHECK(optimized(e, e.node(row.pool, {padded(e, row.after_relu ? e.relu(x) : x, row.fill)})) ==
          row.nodes_left);
  }
}

TEST_CASE("transposes cancel across every primitive that commutes with them") {
  const std::vector<Primitive> between = {
      op::Map{S::tanh},
      op::Softmax{3},
      op::Reduce{op::Reduce::Kind::mean, {1, 3}},
      op::Slice{{0, 4, 1, 1}, {1, -2, 2, 1}, {2, 3, 2, 3}},
      op::Resize{{2, 10, 9, 4}, {1, 2, 1.6, 1}},
      op::Resize{.sizes = {2, 3, 4, 4},
                 .coordinates = op::Resize::Coordinates::tf_crop_and_resize,
                 .roi = {0, 0.1, 0.3, 0, 1, 0.7, 1.2, 1}},
      op::ArgReduce{.axis = 1}};
  for (const Primitive& op : between) {
    Example e;
    const std::string name(op.as<op::Map>() ? "tanh" : op.name());
    CHECK(optimized(e, nchw(e, e.node(op, {nhwc(e, features(e))}))) == "Conv " + name);
  }
  check_rewrites({
      {"pad", "Conv Pad",
       [](Example& e) {
         return nchw(e, padded(e, nhwc(e, features(e)), 2, {{0, 1, 2, 3}, {1, 0, 1, 0}}));
       }},
      {"concat with a constant", "Conv Concat",
       [](Example& e) {
         return nchw(e, e.node(op::Concat{3}, {nhwc(e, features(e)), e.constant({2, 5, 6, 2})}));
       }},
  });
}

TEST_CASE("a TensorFlow export is NCHW inside") {
  Example e;
  const auto conv = [&](const Value& x) { return nhwc(e, e.conv(nchw(e, x), 4, 3)); };
  const Value photo = e.input({1, 7, 6, 3});
  const Value normal = e.map(S::div, {e.map(S::sub, {photo, e.constant({1, 1, 1, 3})}), e.number(2, photo)});
  const Value stem = e.relu(e.map(S::add, {conv(normal), e.constant({1, 1, 1, 4})}));
  const Value block = e.map(S::add, {stem, conv(stem)});
  const Value means = e.node(op::Reduce{op::Reduce::Kind::mean, {1, 2}}, {block});
  const Value gate =
      e.node(op::Reshape{{1, 1, 1, 4}}, {e.conv(e.node(op::Reshape{{1, 4, 1, 1}}, {means}), 4)});
  const Value logits = e.node(op::Resize{{1, 14, 12, 4}}, {e.map(S::mul, {block, gate})});
  const Value classes = e.node(op::Reshape{{1, 14, 12}}, {e.node(op::ArgReduce{.axis = 3}, {logits})});
  CHECK(optimized(e, classes) ==
        "Transpose sub div Conv max Conv add Reduce Conv mul Resize ArgReduce Reshape");
}

TEST_CASE("a transpose stays where moving it gains nothing") {
  check_rewrites({
      {"NCHW work before a convolution", "Transpose Resize Conv",
       [](Example& e) {
         return e.conv(e.node(op::Resize{{1, 3, 8, 8}}, {nchw(e, e.input({1, 4, 4, 3}))}), 2);
       }},
      {"the other operand is not transposed", "Conv Transpose add",
       [](Example& e) {
         return e.map(S::add, {nhwc(e, features(e)), e.input({2, 5, 6, 4})});
       }},
      {"the input's Map has another user", "exp Transpose",
       [](Example& e) {
         const Value y = e.map(S::exp, {e.input({1, 4, 4, 3})});
         e.output(y);
         return nchw(e, y);
       }},
      {"only sizes of 1 move", "Reshape",
       [](Example& e) {
         return nhwc(e, e.input({1, 1, 4, 5}));
       }},
  });
}

TEST_CASE("a count that is a constant must still be a scalar") {
  Builder builder;
  counted_size(builder.vector({}, i32), 4);
  check_refused(builder.status(), "expected an integer scalar");
}

TEST_CASE("random graphs give the same results once optimised") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    INFO("seed ", seed);
    Example e(seed);
    build_random_graph(e, seed, 14);
    check_same_results(must(optimize(e.graph())), e);
  }
}

TEST_CASE("a chain of thousands of nodes neither recurses nor piles up") {
  Example e;
  Value x = e.input({2, 3});
  for (int i = 0; i < 5000; ++i) x = e.transpose(e.map(S::neg, {x}), {1, 0});
  e.output(x);
  CHECK(must(optimize(e.graph())).nodes().size() == 5000);
}

}  // namespace
}  // namespace vkc

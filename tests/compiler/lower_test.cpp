#include "lower/lower.h"

#include "arg_reduce/arg_reduce.h"
#include "broadcast/broadcast.h"
#include "checks.h"
#include "concat/concat.h"
#include "core/limits.h"
#include "core/text.h"
#include "matmul/matmul.h"
#include "passes/passes.h"
#include "recurrent/recurrent.h"
#include "reshape/reshape.h"
#include "softmax/softmax.h"

namespace vkc {
namespace {

using S = ScalarOp;

Result<Plan> plan_for(Example& e, const Value& result, const LowerOptions& options = {}) {
  e.output(result);
  return lower(must(optimize(e.graph())), options);
}

std::string kernels_of(const Plan& plan) {
  Words names;
  for (const Dispatch& dispatch : plan.dispatches) names.emplace_back(dispatch.kernel->name);
  return join(names, " ");
}

Value image(Example& e) { return e.input({1, 8, 6, 5}); }

TEST_CASE("work that can be fused or left as a view takes no dispatch") {
  struct Row {
    const char* name;
    const char* kernels;
    Value (*build)(Example&);
  };
  const std::initializer_list<Row> rows = {
      {"a residual and an activation", "pack conv unpack",
       [](Example& e) {
         const Value x = image(e);
         return e.relu(e.map(S::add, {e.conv(x, 8), x}));
       }},
      {"a slope that the exporter expanded, beside a residual", "pack conv unpack",
       [](Example& e) {
         const Value x = image(e);
         const Value slope = e.node(op::Broadcast{x.dims()}, {e.constant({1, 8, 1, 1})});
         return e.map(S::prelu, {e.map(S::add, {e.conv(x, 8), x}), slope});
       }},
      {"normalising an NHWC input, and the class map of an NHWC output", "pack conv arg_reduce_planes",
       [](Example& e) {
         const Value centred = e.map(S::sub, {e.input({1, 6, 5, 3}), e.constant({1, 1, 1, 3})});
         const Value logits = e.conv(e.transpose(centred, {0, 3, 1, 2}), 21, 3);
         return e.node(op::ArgReduce{.axis = 3}, {e.transpose(logits, {0, 2, 3, 1})});
       }},
      {"joining and splitting whole planes", "pack conv conv conv unpack",
       [](Example& e) {
         const Value x = image(e);
         return e.conv(e.slice(e.node(op::Concat{1}, {e.conv(x, 8), e.conv(x, 7)}), 1, 4, 9), 4);
       }},
      {"views before a chain of Maps", "map",
       [](Example& e) {
         const Value x = e.slice(e.node(op::Reshape{{8, 30}}, {image(e)}), 1, 3, 8);
         return e.map(S::sin, {e.map(S::mul, {x, e.transpose(x, {1, 0})})});
       }},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.name));
    Example e;
    CHECK(kernels_of(must(plan_for(e, row.build(e)))) == row.kernels);
  }
}

TEST_CASE("a fusion that is declined says why") {
  Example e;
  const Value sum = e.map(S::add, {e.conv(image(e), 8), image(e)});
  const Plan plan = must(plan_for(e, e.map(S::mul, {sum, image(e)})));
  REQUIRE(plan.notes.size() == 1);
  CHECK(plan.notes[0].find("more bindings") != std::string::npos);
}

TEST_CASE("a chain of layers needs the memory of two, in buffers and in images") {
  for (const Storage storage : {Storage::buffer, Storage::image}) {
    Example e;
    Value x = e.input({1, 8, 16, 16});
    for (int layer = 0; layer < 6; ++layer) x = e.conv(x, 8, 3);
    const Plan plan = must(plan_for(e, x, {.tuning = {.planes = storage}}));
    CHECK(plan.peak_live_bytes == 2 * 8 * 16 * 16 * 4);
    CHECK(plan.arena_bytes == plan.peak_live_bytes);
  }
}

TEST_CASE("dispatches that only read the same tensor have no barrier between them") {
  Example e;
  const Value x = image(e);
  e.output(e.map(S::sin, {x}));
  const Plan plan = must(plan_for(e, e.map(S::cos, {x})));
  REQUIRE(kernels_of(plan) == "map map");
  CHECK_FALSE(plan.dispatches[1].barrier_before);
}

TEST_CASE("a storage whose limit a tensor passes gives way to a storage buffer") {
  Example e;
  const Value wide = e.conv(e.input({1, 4, 20, 5000}), 4);
  const Plan plan = must(plan_for(e, wide, {.tuning = {.planes = Storage::image}}));
  CHECK(plan.images.size() == 1);  // The placeholder for an operand.
  CHECK(plan.dispatches[1].bindings[1].storage == Storage::buffer);
}

TEST_CASE("attention on constants whose scores are too large to fold runs as one kernel") {
  Example e;
  const Value scores = e.node(op::MatMul{}, {e.constant({300, 4}), e.constant({4, 300})});
  const Value result = e.node(op::MatMul{}, {e.node(op::Softmax{1}, {scores}), e.constant({300, 4})});
  CHECK(kernels_of(must(plan_for(e, result))).ends_with("attention"));
}

TEST_CASE("a plan past the limit of dispatches is refused") {
  Example e;
  const Values inputs = {e.node(op::Broadcast{{1000 * max_dispatches, 1, 1, 1}}, {e.input({1, 1, 1, 1})}),
                         e.input({1, 1, 2}), e.input({1}, any_of_type(i32)), e.input({1, 1, 1})};
  check_refused(plan_for(e, e.node(op::Recurrent{.cell = op::Recurrent::Cell::plain}, inputs),
                         {.device = {.max_buffer_bytes = INT32_MAX}}),
                "above the limit of 250000 dispatches");
}

TEST_CASE("what a device cannot do is refused, naming the node and the limit") {
  Example large;
  check_refused(plan_for(large, large.relu(large.input({1000})), {.device = {.max_buffer_bytes = 2048}}),
                "4000 bytes, and this device binds at most 2048");
  Example deep;
  check_refused(
      plan_for(deep, deep.conv(deep.input({1, 64, 4, 4}), 4, 3), {.device = {.max_loop_iterations = 100}}),
      "this driver stops at 100");
}

}  // namespace
}  // namespace vkc

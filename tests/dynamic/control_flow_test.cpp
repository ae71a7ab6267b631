#include "cpu/interpreter.h"
#include "dynamic/checks.h"
#include "padding/padding.h"
#include "passes/passes.h"
#include "passes/specialize.h"

namespace vkc {
namespace {

using doctest::Contains;

Value always(const Value& near) { return Builder::of(near).scalar(1, boolean); }

Tensors with_first(const Example& example, Tensor first) {
  Tensors inputs = example.inputs();
  inputs[0] = std::move(first);
  return inputs;
}

TEST_CASE("what a branch makes of a tensor is not there when the other was taken") {
  Example example;
  const Value condition = example.input(scalar_of(boolean, 0));
  const Value x = example.input({1, 3, 5, 5});
  const Values chosen = choose(
      condition, [&] { return Values{example.conv(x, 3)}; }, [&] { return Values{x}; });
  example.output(chosen[0] + example.conv(x, 3));
  for (const double holds : {0, 1}) check_both(example, with_first(example, scalar_of(boolean, holds)));
}

TEST_CASE("branches may differ in size, and find counts of their own") {
  Example example;
  const Value condition = example.input(scalar_of(boolean, 0));
  const Value x = example.input(vector_of(f32, {0, 7, 0, 8}));
  const Values chosen = choose(
      condition, [&] { return Values{compress(x, greater(x, 0), 0)}; },
      [&] { return Values{slice(x, 0, 0, 3)}; });
  example.output(flip(chosen[0], 0));
  check_both(example, example.inputs(), {vector_of(f32, {0, 7, 0})});
  check_both(example, with_first(example, scalar_of(boolean, 1)), {vector_of(f32, {8, 7})});
}

TEST_CASE("a check in a branch counts only when that branch is taken") {
  Example example;
  const Value found = reshape(nonzero(example.input(vector_of(f32, {0, 0}))), {-1});
  const Value none = Builder::of(found).scalar(-1, i64);
  example.output(choose(
      equal(dim_scalar(found, found.dim(0)), 0), [&] { return Values{none}; },
      [&] { return Values{take(found, none, 0)}; })[0]);
  check_both(example, example.inputs(), {scalar_of(i64, -1)});
  check_both(example, {vector_of(f32, {3, 0})}, {scalar_of(i64, 0)});
}

TEST_CASE("a condition on sizes folds once they are known") {
  Example example;
  const Value x = example.symbolic_input({Dim::symbol("n")}, {5});
  example.output(choose(
      greater(dim_scalar(x, x.dim(0)), 3), [&] { return Values{slice(x, 0, 0, 3)}; },
      [&] { return Values{x * 2}; })[0]);
  CHECK(!depends_on_data(must(specialize(example.graph(), std::array{Shape{5}}))));
  check_both(example, {vector_of(f32, {1, 2, 3, 4})}, {vector_of(f32, {1, 2, 3})});
  check_both(example, {vector_of(f32, {1, 2})}, {vector_of(f32, {2, 4})});
}

TEST_CASE("a branch that does not fit the input sizes fails only the runs that take it") {
  for (const bool is_first : {true, false}) {
    Example example;
    const Value condition = example.input(scalar_of(boolean, 0));
    const Value past = example.symbolic_input({Dim::symbol("n")}, {0});
    const std::function<Values()> last = [&] {
      return Values{take(past, Builder::of(past).scalar(-1, i64), 0)};
    };
    const std::function<Values()> none = [&] { return Values{Builder::of(past).scalar(7)}; };
    example.output(choose(condition, is_first ? last : none, is_first ? none : last)[0]);
    check_both(example, with_first(example, scalar_of(boolean, is_first ? 0 : 1)), {scalar_of(f32, 7)});
    check_both_fail(example, with_first(example, scalar_of(boolean, is_first ? 1 : 0)), "Gather");
  }
}

TEST_CASE("a loop body that does not fit the input sizes fails only the runs that enter it") {
  for (const bool trips_are_data : {false, true}) {
    Example example;
    const Value trips = example.input(scalar_of(i64, 0));
    const Value x = example.symbolic_input({Dim::symbol("n")}, {0});
    const LoopBody add = [&](const Value& i, const Values& total) -> Values {
      return {always(x), total[0] + take(x, i, 0), total[0]};
    };
    const Trips most = trips_are_data ? Trips(trips) : Trips(x.dim(0));
    for (const Value& result : repeat(most, always(x), {Builder::of(x).scalar(7)}, add))
      example.output(result);
    check_both(example, example.inputs(), {scalar_of(f32, 7), vector_of(f32, {})});
    CHECK(depends_on_data(must(specialize(example.graph(), std::array{Shape{}, Shape{0}}))) ==
          trips_are_data);
    if (trips_are_data) check_both_fail(example, with_first(example, scalar_of(i64, 1)), "Gather");
  }
}

TEST_CASE("a carried value that grows by a count is told to keep its shape") {
  Example example;
  const Value x = example.input(vector_of(f32, {-1, -2}));
  const LoopBody append = [&](const Value& /*iteration*/, const Values& carried) -> Values {
    return {always(x), concat({carried[0], compress(x, greater(carried[0], 0), 0)}, 0)};
  };
  example.output(repeat(Dim(40), always(x), {x}, append)[0]);
  check_both(example, example.inputs(), example.inputs());
  check_both_fail(example, {vector_of(f32, {1, -2})}, "it must keep its shape");
}

TEST_CASE("carried values may swap, and rows are stacked for as long as the loop runs") {
  Example example;
  const Value bound = example.input(scalar_of(i32, 10));
  const Value one = example.input(scalar_of(i32, 1));
  const LoopBody fibonacci = [&](const Value& /*iteration*/, const Values& pair) -> Values {
    return {less(pair[1], bound), pair[0] + pair[1], pair[0], pair[1]};
  };
  for (const Value& result : repeat({}, less(one, bound), {one, one}, fibonacci)) example.output(result);
  check_both(example, example.inputs(),
             {scalar_of(i32, 34), scalar_of(i32, 21), vector_of(i32, {1, 1, 2, 3, 5, 8, 13})});
  check_both(example, with_first(example, scalar_of(i32, 0)),
             {scalar_of(i32, 1), scalar_of(i32, 1), vector_of(i32, {})});
}

TEST_CASE("what a loop reads from outside, and its own transposed state, last through every iteration") {
  Example example;
  const Value trips = example.input(scalar_of(i64, 3));
  const Value outside = softmax(example.input({1, 4, 6, 6}), 3);
  const LoopBody body = [&](const Value& /*iteration*/, const Values& carried) -> Values {
    const Value mixed = softmax(example.conv(carried[0] + outside, 4, 3), 2);
    return {always(trips), softmax(softmax(mixed, 3), 1) + carried[1], transpose(carried[1], {0, 1, 3, 2})};
  };
  for (const Value& result : repeat(trips, always(trips), {outside * 2, outside * 3}, body))
    example.output(result);
  check_both(example, example.inputs());
}

TEST_CASE("loops and branches nest, with trip counts from a symbol and from a count") {
  Example example;
  const Value x = example.symbolic_input({Dim::symbol("n")}, {4});
  const Value positive = compress(x, greater(x, 0), 0);
  const LoopBody count_smaller = [&](const Value& i, const Values& /*carried*/) -> Values {
    const LoopBody inner = [&](const Value& j, const Values& total) -> Values {
      return {always(x), choose(
                             less(take(x, j, 0), take(positive, i, 0)), [&] { return Values{total[0] + 1}; },
                             [&] { return total; })[0]};
    };
    return {always(x), repeat(x.dim(0), always(x), {i * 0}, inner)[0]};
  };
  example.output(repeat(positive.dim(0), always(x), {}, count_smaller)[0]);
  check_both(example, {vector_of(f32, {5, -1, 2, 9})}, {vector_of(i64, {2, 1, 3})});
}

TEST_CASE("only an unrolled loop may grow what it carries") {
  for (const int64_t trips : {2, 100}) {
    Example example;
    const Value x = example.input(vector_of(f32, {1}));
    const Values results =
        repeat(Dim(trips), always(x), {x}, [&](const Value& /*iteration*/, const Values& carried) {
          return Values{always(x), concat({carried[0] * 2, x}, 0)};
        });
    if (trips == 100) {
      CHECK(Builder::of(x).status().message().c_str() ==
            Contains("goes in as float32 1 and comes out as float32 2"));
      continue;
    }
    example.output(results[0]);
    CHECK(!depends_on_data(example.graph()));
    check_both(example, example.inputs(), {vector_of(f32, {4, 2, 1})});
  }
}

TEST_CASE("an endless loop stops at its limit with an error") {
  Example example;
  const Value x = example.input(scalar_of(i32, 20));
  BuilderState::of(x)->counted->limit = 20;
  example.output(repeat({}, always(x), {x}, [](const Value& /*iteration*/, const Values& carried) {
    return Values{~equal(carried[0], 1), carried[0] - 1};
  })[0]);
  check_both(example, example.inputs(), {scalar_of(i32, 0)});
  check_both_fail(example, {scalar_of(i32, 21)}, "still going after 20 iterations");
}

// It takes 20 s, so only `ctest -C long` runs it.
TEST_CASE("nested loops on the CPU stop at the limit for a run" * doctest::skip()) {
  Example example;
  const Value goes_on = example.input(scalar_of(boolean, 1));
  const LoopBody inner = [&](const Value& /*iteration*/, const Values& carried) {
    return Values{goes_on, carried[0]};
  };
  const LoopBody outer = [&](const Value& /*iteration*/, const Values& carried) {
    return Values{goes_on, repeat(Dim(50'000), goes_on, carried, inner)[0]};
  };
  example.output(repeat(Dim(50'000), goes_on, {goes_on}, outer)[0]);
  CHECK(interpret(must(optimize(example.graph())), example.inputs()).status().message().c_str() ==
        Contains("after 1000000 iterations in all"));
}

}  // namespace
}  // namespace vkc

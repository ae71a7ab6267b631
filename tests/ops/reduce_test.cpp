// The primitives that reduce along axes: Reduce, ArgReduce and Softmax.
#include "reduce/reduce.h"

#include <cmath>

#include "arg_reduce/arg_reduce.h"
#include "cases.h"
#include "softmax/softmax.h"

namespace vkc {
namespace {

using Kind = op::Reduce::Kind;
using Arg = op::ArgReduce;

struct Along {
  Shape shape;
  int64_t axis;
};

/// Short and long axes, with few and many lines before and after them.
std::vector<Along> single_axes() {
  return {{{1}, 0},
          {{5, 1, 3}, 1},
          {{2, 21, 5, 7}, 0},
          {{2, 21, 5, 7}, 1},
          {{2, 21, 5, 7}, 2},
          {{2, 5, 7, 21}, 3},
          {{3, 1001}, 1},
          {{257, 67}, 0},
          {{2, long_axis}, 1},
          {{long_axis, 3}, 0},
          {{long_axis, 3}, 1},
          {{2, 3, 2, 1, 3, 2, 2, 3}, 4},
          {{0, 4}, 1}};
}

void add_reductions(Cases& cases, Kind kind) {
  // Long sums and products of these are exact, so the order in which they are taken does not matter.
  const Fill exact = kind == Kind::product ? Fill{f32, -1, -1}
                     : kind == Kind::sum   ? Fill{f32, -3, 3, true}
                                           : Fill{};
  const Fill usual = kind == Kind::product ? Fill{f32, 0.9, 1.1} : Fill{};
  for (const auto& [shape, axis] : single_axes()) {
    cases.add(op::Reduce{kind, {axis}}, shape, shape[axis] == long_axis ? exact : usual);
  }
  for (const Ints& axes : {Ints{}, {2, 3}, {0, 2}, {1, 3}, {0, 1, 2, 3}})
    cases.add(op::Reduce{kind, axes}, {2, 5, 7, 9}, usual);
  cases.add(op::Reduce{kind, {0, 2, 4, 6}}, {2, 3, 2, 2, 3, 2, 2, 3}, usual);
  cases.add(op::Reduce{kind, {}}, {});
  cases.add_with_specials(op::Reduce{kind, {1}}, {40, 9});
  cases.add_with_specials(op::Reduce{kind, {0}}, {long_axis});
  for (const DType dtype : all_dtypes) {
    if (dtype == boolean && kind != Kind::max && kind != Kind::min) continue;
    cases.add(op::Reduce{kind, {1}}, {7, 3, 5}, any_of_type(dtype));
  }
  for (const DType dtype : {f32, i32, u8}) cases.add(op::Reduce{kind, {1}}, {3, 0, 2}, any_of_type(dtype));
}

void add_both_extremes(Cases& cases, const Along& along, const Fill& fill) {
  cases.add(fmt::format("ArgMax and ArgMin along axis {} of {}", along.axis, to_string(along.shape)),
            [=](Example& e) {
              const Value x = e.input(along.shape, fill);
              e.output(e.node(Arg{Arg::Kind::max, along.axis}, {x}));
              return e.node(Arg{Arg::Kind::min, along.axis}, {x});
            });
}

}  // namespace

void add_reduce_cases(Cases& cases) {
  for (const Kind kind : {Kind::sum, Kind::mean, Kind::product, Kind::max, Kind::min})
    add_reductions(cases, kind);
  for (const Kind kind : {Kind::max, Kind::min}) cases.add(op::Reduce{kind, {1}}, {5, 9}, {u32, 0, 4e9});
  cases.add(op::Reduce{Kind::mean, {1}}, {3, 300}, {u8, 100, 255});
  cases.add(op::Reduce{Kind::mean, {0}}, {past_workgroup_limit}, {f32, 1, 2});
  cases.add_with_epilogues("mean", [](Example& e) {
    return e.node(op::Reduce{Kind::mean, {2, 3}}, {e.input({2, 21, 5, 7})});
  });
}

void add_arg_reduce_cases(Cases& cases) {
  const Fill ties = {f32, -3, 3, true};
  for (const Arg::Kind kind : {Arg::Kind::max, Arg::Kind::min}) {
    for (const bool last : {false, true}) {
      for (const auto& [shape, axis] : single_axes()) cases.add(Arg{kind, axis, last}, shape, ties);
      cases.add_with_specials(Arg{kind, 1, last}, {40, 21, 3});
      cases.add_with_specials(Arg{kind, 0, last}, {long_axis});
      for (const double fill : {HUGE_VAL, -HUGE_VAL}) {
        cases.add(fmt::format("{} all {}", case_name(Arg{kind, 1, last}, {2, 301}), fill), [=](Example& e) {
          return e.node(Arg{kind, 1, last}, {e.input(tensor_of(f32, {2, 301}, Floats(602, fill)))});
        });
      }
    }
    for (const DType dtype : all_dtypes) cases.add(Arg{kind, 1, false, i64}, {3, 9, 5}, any_of_type(dtype));
    cases.add(Arg{kind, 1}, {5, 9}, {u32, 0, 4e9});
    // Neighbours that float32 could not tell apart.
    cases.add(Arg{kind, 1}, {5, 9}, {i32, 2e9, 2e9 + 20});
  }
  add_both_extremes(cases, {{1, 21, 257, 257}, 1}, {});
  add_both_extremes(cases, {{1, 257, 257, 21}, 3}, {});
  add_both_extremes(cases, {{1, 150, 512, 512}, 1}, {});
  add_both_extremes(cases, {{1, 1 << 24}, 1}, {f32, -2e6, 2e6, true});
}

void add_softmax_cases(Cases& cases) {
  for (const bool logarithm : {false, true}) {
    for (const auto& [shape, axis] : single_axes())
      cases.add(op::Softmax{axis, logarithm}, shape, {f32, -20, 20});
    const op::Softmax softmax = {1, logarithm};
    cases.add(softmax, {5, 33}, {f32, 9990, 10000});
    cases.add(softmax, {5, 33}, {f32, -10000, -9990});
    cases.add(softmax, {5, 33}, {f32, -500, 500});
    cases.add(softmax, {3, 9, 5}, {f16, -5, 5});
    cases.add(softmax, {3, 0});
    cases.add_with_specials(softmax, {40, 9});
    cases.add(case_name(softmax, {2, 300}) + " masked by -infinity", [=](Example& e) {
      Floats values(600, -HUGE_VAL);
      values[298] = 1;
      values[299] = 2;
      return e.node(softmax, {e.input(tensor_of(f32, {2, 300}, values))});
    });
  }
  cases.add_with_epilogues("Softmax", [](Example& e) {
    return e.node(op::Softmax{1}, {e.input({2, 5, 7})});
  });
}

}  // namespace vkc

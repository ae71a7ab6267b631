#include "cases.h"
#include "cumulate/cumulate.h"
#include "gather_elements/gather_elements.h"
#include "scatter/scatter.h"
#include "top_k/top_k.h"

namespace vkc {
namespace {

Value both_outputs(Example& e, const op::TopK& op, const Value& x) {
  const Values outputs = BuilderState::of(x)->apply(op, {x});
  e.output(outputs.front());
  return outputs.back();
}

void add_top_k(Cases& cases, const op::TopK& op, const Shape& shape, const Fill& fill) {
  cases.add(case_name(op, shape, fill.dtype),
            [=](Example& e) { return both_outputs(e, op, e.input(shape, fill)); });
}

struct ScatterCase {
  op::Scatter op;
  Shape shape;
  int64_t count;
  Fill fill = {};
  bool constant_indices = false;
};

/// Indices repeat, and some lie outside at either end.
void add_scatter(Cases& cases, const ScatterCase& one) {
  cases.add(
      fmt::format("{} with {} updates", case_name(one.op, one.shape, one.fill.dtype), one.count),
      [=](Example& e) {
        Shape updates = one.shape;
        const Fill targets = {i64, -1, static_cast<double>(std::exchange(updates[one.op.axis], one.count))};
        return e.node(
            one.op, {e.input(one.shape, one.fill),
                     one.constant_indices ? e.constant({one.count}, targets) : e.input({one.count}, targets),
                     e.input(updates, one.fill)});
      });
}

}  // namespace

void add_top_k_cases(Cases& cases) {
  const Fill ties = {f32, -9, 9, true};
  add_top_k(cases, {3, 1}, {2, 7, 3}, ties);
  add_top_k(cases, {1, 0}, {1}, ties);
  add_top_k(cases, {0, 1}, {2, 5}, ties);
  add_top_k(cases, {5, 1}, {3, 100}, ties);
  add_top_k(cases, {300, 1}, {3, 25'200}, {});
  add_top_k(cases, {long_axis, 0}, {long_axis}, ties);
  add_top_k(cases, {2, 1}, {long_axis, 3}, ties);
  add_top_k(cases, {37, 0, false, i64}, {45, 2}, {i32, -20, 20});
  add_top_k(cases, {9, 1}, {2, 17}, {u32, 0, 4e9});
  for (const bool largest : {true, false}) {
    cases.add(fmt::format("TopK largest={} with NaN and infinities", largest), [=](Example& e) {
      return both_outputs(e, {40, 1, largest}, e.input_with_specials({3, 40}));
    });
  }
}

void add_cumulate_cases(Cases& cases) {
  using enum op::Cumulate::Kind;
  const Fill exact = {f32, -3, 3, true};
  for (const bool exclusive : {false, true}) {
    for (const bool reverse : {false, true})
      cases.add(op::Cumulate{sum, 1, exclusive, reverse}, {2, 131, 3}, exact);
  }
  cases.add(op::Cumulate{sum, 0}, {1});
  cases.add(op::Cumulate{sum, 0, true, true}, {long_axis}, exact);
  cases.add(op::Cumulate{sum, 1}, {long_axis, 2});
  cases.add(op::Cumulate{product, 0, true}, {200, 3}, {f32, 0.9, 1.1});
  cases.add(op::Cumulate{sum, 1}, {2, 90}, {i8, -128, 127});
  cases.add_with_specials(op::Cumulate{sum, 1}, {20, 5});
}

void add_indexing_cases(Cases& cases) {
  for (const auto& [axis, indices] :
       {std::pair<int64_t, Shape>{0, {9, 5, 3}}, {1, {4, 2, 3}}, {2, {4, 5, 4001}}}) {
    cases.add(case_name(op::GatherElements{axis}, indices), [axis = axis, indices = indices](Example& e) {
      return e.node(op::GatherElements{axis}, {e.input({4, 5, 3}), e.input(indices, {i64, -7, 7})});
    });
  }
  using enum op::Scatter::Kind;
  for (const ScatterCase& one : std::initializer_list<ScatterCase>{
           {{replace, 1}, {2, 9, 5}, 20},
           {{replace, 0}, {9, 2}, 20, {}, true},
           {{replace, 0}, {9, 2}, 0},
           {{replace, 0}, {long_axis}, long_axis},
           {{sum, 0}, {6, 7}, 30, {}, true},
           {{sum, 0}, {1}, 3 * long_axis, {f32, -3, 3, true}},
           {{sum, 1}, {2, 3}, 50, {u8, 0, 255}},
           {{product, 1}, {3, 5, 2}, 11},
           {{max, 0}, {5, 4}, 9, {i32, -9, 9}},
           {{min, 0}, {5, 4}, 9},
       }) {
    add_scatter(cases, one);
  }
}

}  // namespace vkc

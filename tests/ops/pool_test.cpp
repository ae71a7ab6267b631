#include "pool/pool.h"

#include "cases.h"

namespace vkc {
namespace {

void add_kind(Cases& cases, op::Pool::Kind kind, bool count_pads) {
  const auto pool = [=](Ints kernel, Window window, bool ceil_mode = false) {
    return op::Pool{kind, std::move(kernel), std::move(window), ceil_mode, count_pads};
  };
  const Window padded = {{2, 2}, {1, 1}, {1, 1}, {1, 1}};
  // All below zero, so that a pad taken for a 0 would win the maximum.
  const Fill negative = {f32, -2, -1};
  cases.add(pool({3, 3}, padded), {2, 5, 9, 8}, negative);
  cases.add(pool({3, 3}, padded, true), {1, 3, 8, 6}, negative);
  cases.add(pool({2, 2}, padded, true), {1, 1, 5, 5}, negative);
  cases.add(pool({3, 2}, {{1, 3}, {2, 3}, {0, 2}, {3, 1}}), {2, 21, 7, 9}, negative);
  cases.add(pool({3, 2}, {{3, 2}, {2, 2}, {1, 0}, {0, 1}}, true), {1, 4, 9, 9});
  cases.add(pool({2, 2}, {{1, 1}, {1, 1}, {3, 0}, {0, 3}}), {1, 2, 2, 2});
  cases.add(pool({13, 13}, {{1, 1}, {1, 1}, {6, 6}, {6, 6}}), {1, 8, 10, 10});
  if (count_pads) return;
  cases.add(pool({1, 1}, {{2, 3}}), {1, 3, 5, 7});
  cases.add(pool({2, 2}, {{2, 2}}), {1, 16, 14, 15});
  cases.add(pool({3, 3}, {{2, 2}}, true), {1, 4, 2, 6});
  cases.add(pool({33, 33}, {}), {2, 9, 33, 33});
  cases.add(pool({3, 3}, padded), {1, 5, 6, 7}, {f16});
  cases.add(pool({2, 2}, {}), {0, 3, 4, 4});
  cases.add(pool({1, 3}, {}), {1, 2, 1, long_axis});
  cases.add(pool({1, 2}, {}), {long_axis, 1, 1, 2});
  cases.add_with_specials(pool({2, 2}, padded), {1, 5, 9, 9});
}

}  // namespace

void add_pool_cases(Cases& cases) {
  add_kind(cases, op::Pool::Kind::max, false);
  add_kind(cases, op::Pool::Kind::average, false);
  add_kind(cases, op::Pool::Kind::average, true);
  cases.add_with_epilogues("Pool", [](Example& e) {
    return e.node(op::Pool{.kernel = {2, 3}}, {e.input({2, 5, 6, 7})});
  });
}

}  // namespace vkc

#include "matmul/matmul.h"

#include "cases.h"

namespace vkc {
namespace {

void add_product(Cases& cases, const Shape& a, const Shape& b, const Fill& fill = {}) {
  const std::string name = fmt::format("MatMul {} {} by {}", name_of(fill.dtype), to_string(a), to_string(b));
  cases.add(name, [=](Example& e) { return e.node(op::MatMul{}, {e.input(a, fill), e.input(b, fill)}); });
  cases.add(name + " constant", [=](Example& e) {
    return e.node(op::MatMul{}, {e.input(a, fill), e.constant(b, fill)});
  });
}

}  // namespace

void add_matmul_cases(Cases& cases) {
  add_product(cases, {1, 1}, {1, 1});
  add_product(cases, {5, 3}, {3, 7});
  add_product(cases, {64, 32}, {32, 64});
  add_product(cases, {67, 129}, {129, 35});
  add_product(cases, {1, 257}, {257, 1001});
  add_product(cases, {33, 21}, {21, 1});
  add_product(cases, {3, 9, 5}, {3, 5, 6});
  add_product(cases, {3, 9, 5}, {1, 5, 6});
  add_product(cases, {2, 1, 4, 7}, {1, 3, 7, 5});
  add_product(cases, {2, 1, 2, 1, 2, 1, 3, 2}, {1, 2, 2, 3, 1, 1, 2, 3});
  add_product(cases, {3, 0}, {0, 5});
  add_product(cases, {0, 3}, {3, 5});
  add_product(cases, {long_axis, 1, 2}, {long_axis, 2, 1});
  add_product(cases, {long_axis, 3}, {3, 2});
  add_product(cases, {2, long_axis}, {long_axis, 3}, {f32, -2, 2, true});
  for (const DType dtype : {f16, f64, i32, i64, u32, u8})
    add_product(cases, {2, 5, 9}, {2, 9, 7}, any_of_type(dtype));
  add_product(cases, {3, 5}, {5, 3}, {i32, -2e4, 2e4});

  cases.add("MatMul of a constant by an input", [](Example& e) {
    return e.node(op::MatMul{}, {e.constant({6, 5}), e.input({5, 9})});
  });
  cases.add("MatMul keeps NaN and infinities local", [](Example& e) {
    return e.node(op::MatMul{}, {e.input_with_specials({9, 5}), e.input_with_specials({5, 11})});
  });
  cases.add("MatMul of transposed operands", [](Example& e) {
    return e.node(op::MatMul{}, {e.transpose(e.input({2, 7, 3, 5}), {0, 2, 1, 3}),
                                 e.transpose(e.input({2, 9, 3, 5}), {0, 2, 3, 1})});
  });
  cases.add("MatMul of slices", [](Example& e) {
    const Value x = e.input({9, 13});
    return e.node(op::MatMul{}, {e.slice(x, 1, 3, 5), e.slice(x, 0, 1, 5)});
  });
  cases.add_with_epilogues("MatMul", [](Example& e) {
    return e.node(op::MatMul{}, {e.input({9, 6}), e.constant({6, 21})});
  });
}

}  // namespace vkc

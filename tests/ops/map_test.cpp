#include "map/map.h"

#include <cmath>

#include "cases.h"

namespace vkc {
namespace {

using S = ScalarOp;

/// Every pair of `values`, or each one alone if `op` has one operand.
void add_on_values(Cases& cases, const op::Map& op, DType dtype, const Floats& values, const char* label) {
  const int64_t count = std::ssize(values);
  const Types one = {{dtype, {count}}};
  const bool unary = op.infer(one).ok();
  if (!unary && !op.infer(Types{one[0], one[0]})) return;
  cases.add(case_name(op, {count}, dtype) + label, [=](Example& e) {
    Values inputs = {e.input(tensor_of(dtype, {count, 1}, values))};
    if (!unary) inputs.push_back(e.input(tensor_of(dtype, {1, count}, values)));
    return e.node(op, inputs);
  });
}

/// The ends of the type and small numbers. The GPU holds 64-bit types in 32 bits, so theirs stay small.
Floats integer_values(DType dtype, S operation) {
  if (dtype == boolean) return {0, 1};
  const bool is_signed = is_signed_integer(dtype);
  Floats values = {0, 1, 2, 3, 7};
  if (is_signed) values.insert(values.end(), {-1, -2, -7});
  if (size_of(dtype) == 8)
    return is_signed || (operation != S::neg && operation != S::sub && operation != S::bit_not) ? values
                                                                                                : Floats{};
  const double span = std::ldexp(1, static_cast<int>(8 * size_of(dtype)));
  values.insert(values.end(), {8, 16, 31, 32, 100, span / 2 - 1, is_signed ? -span / 2 : span - 1});
  return values;
}

void add_operation(Cases& cases, S operation) {
  const Floats ordinary = {-9.5, -3,  -2.5, -1.5, -1,  -0.75, -0.5, -0.01, 0.001,
                           0.25, 0.5, 0.99, 1,    1.5, 2,     3,    7.25};
  const Floats special = {NAN, HUGE_VAL, -HUGE_VAL, 0, -0.0, 1, -1, 2, -3, 0.5};
  const Floats large = {-1e4, -200, -89, -30, -1e-6, 1e-20, 20, 80, 100, 1e4};
  for (const DType dtype : {f32, f16}) add_on_values(cases, {operation}, dtype, ordinary, "");
  add_on_values(cases, {operation}, f32, special, " special values");
  if (operation < S::add) add_on_values(cases, {operation}, f32, large, " large arguments");
  if (operation == S::add || operation == S::sqrt) add_on_values(cases, {operation}, f64, ordinary, "");
  for (const DType dtype : all_dtypes) {
    const Floats values = is_float(dtype) ? Floats{} : integer_values(dtype, operation);
    if (!values.empty()) add_on_values(cases, {operation}, dtype, values, "");
  }
}

void add_casts(Cases& cases) {
  for (const DType from : all_dtypes) {
    cases.add(fmt::format("cast from {} to every type", name_of(from)), [=](Example& e) {
      Value x = e.input(tensor_of(from, {7}, {0, 0.4, 1, 1.9, 2.5, 100.7, 127}));
      for (const DType to : all_dtypes) e.output(e.node(op::Map{S::cast, to}, {x}));
      return x;
    });
  }
  for (const DType to : {i8, i16, i32, i64, boolean})
    add_on_values(cases, {S::cast, to}, f32, {-0.0, -0.9, -1.5, -100}, " negative");
  for (const DType to : {i8, u8, i16, u16, u32, f16, f32, boolean}) {
    add_on_values(cases, {S::cast, to}, i32, {-1, 128, 256, 300, -200, 65536, 70000, INT32_MIN},
                  " out of range");
  }
  add_on_values(cases, {S::cast, f32}, u32, {0x1p31, 0x1p32 - 1}, " top bit");
  add_on_values(cases, {S::cast, u32}, f32, {0x1p31, 4e9}, " top bit");
  add_on_values(cases, {S::cast, boolean}, f32, {NAN, HUGE_VAL}, " special values");
  cases.add("a cast to float16 rounds", [](Example& e) {
    const Value x = e.input(tensor_of(f32, {5}, {2049, 2051, 1000.3, 65519, 65520}));
    return e.map(S::sub, {e.node(op::Map{S::cast, f32}, {e.node(op::Map{S::cast, f16}, {x})}), x});
  });
  for (const auto& [a, b] : {std::pair{f32, i32}, {f32, u32}, {i32, u32}, {i8, u8}, {f16, i16}, {i16, u16}}) {
    add_on_values(cases, {S::bit_cast, b}, a, {0, 1, -2.5, 100}, "");
  }
  add_on_values(cases, {S::bit_cast, f32}, i32, {0x3f800000, -0x3f800000}, "");
  add_on_values(cases, {S::bit_cast, f16}, u16, {0x3c00, 0xc100}, "");
}

void add_broadcasts(Cases& cases) {
  const std::vector<std::pair<Shape, Shape>> pairs = {
      {{}, {}},
      {{5}, {1}},
      {{2, 5, 3, 7}, {2, 5, 3, 7}},
      {{2, 5, 3, 7}, {1, 5, 1, 1}},
      {{2, 1, 3, 7}, {1, 5, 1, 7}},
      {{1, 9, 9, 3}, {1, 1, 1, 3}},
      {{2, 1, 2, 1, 3, 1, 2, 3}, {1, 3, 2, 2, 1, 2, 1, 3}},
      {{3, 0, 2}, {3, 1, 2}},
      {{long_axis, 1}, {1, 3}},
  };
  for (const auto& pair : pairs) {
    const std::string name = fmt::format("{} minus {}", to_string(pair.first), to_string(pair.second));
    cases.add(name, [=](Example& e) { return e.map(S::sub, {e.input(pair.first), e.input(pair.second)}); });
    cases.add("constant " + name, [=](Example& e) {
      return e.map(S::sub, {e.constant(pair.first), e.input(pair.second)});
    });
  }
  cases.add(op::Map{S::neg}, {past_workgroup_limit});
}

/// Drivers rewrite arithmetic on constants, and Vulkan lets division and sine be loose.
void add_exact_arithmetic(Cases& cases) {
  for (const bool fed : {false, true}) {
    cases.add(fmt::format("whole quotients stay whole, with a {} divisor", fed ? "fed" : "constant"),
              [=](Example& e) {
                const Value k = e.input({200}, {.low = -999, .high = 999, .whole = true});
                const Value divisor = fed ? e.input(tensor_of(f32, {1}, {41})) : e.number(41, k);
                return e.map(S::floor, {e.map(S::div, {e.map(S::mul, {k, divisor}), divisor})});
              });
  }
  cases.add("adding and taking away a large number rounds", [](Example& e) {
    const Value x = e.input({37}, {f32, -9, 9});
    return e.map(S::sub, {e.map(S::add, {x, e.number(12582912, x)}), e.number(12582912, x)});
  });
  for (const double zero : {0.0, -0.0}) {
    cases.add(fmt::format("division by the constant {}", zero), [=](Example& e) {
      const Value x = e.input(tensor_of(f32, {3}, {-2, 0, 3}));
      return e.map(S::div, {x, e.number(zero, x)});
    });
  }
  for (const double infinity : {HUGE_VAL, -HUGE_VAL}) {
    cases.add(fmt::format("powers with the constant {}", infinity), [=](Example& e) {
      const Value x = e.input(tensor_of(f32, {8}, {HUGE_VAL, -HUGE_VAL, 0.5, -0.5, 33, -34, 3, 0}));
      e.output(e.map(S::pow, {x, e.number(infinity, x)}));
      return e.map(S::pow, {e.number(infinity, x), x});
    });
  }
  for (const S operation : {S::sin, S::cos, S::tan}) {
    add_on_values(cases, {operation}, f32, {3e5, -1e7, 1e9, -1e20, 3e38, 3.14159274}, " huge arguments");
  }
  for (const auto& row : {std::pair{i64, 9e18}, {f64, 1.7e308}}) {
    cases.add(fmt::format("{} bounds that mean no limit", name_of(row.first)), [=](Example& e) {
      const Value x = e.input({9}, any_of_type(row.first));
      return e.map(S::min, {e.map(S::max, {x, e.number(-row.second, x)}), e.number(row.second, x)});
    });
  }
}

void add_chains(Cases& cases) {
  cases.add_with_epilogues("tanh", [](Example& e) { return e.map(S::tanh, {e.input({2, 5, 3, 7})}); });
  cases.add("a chain too long for one kernel", [](Example& e) {
    Value x = e.input({3, 5});
    for (int i = 0; i < 40; ++i) x = e.map(i % 2 == 0 ? S::add : S::mul, {x, e.number(0.5 + 0.01 * i, x)});
    return x;
  });
  cases.add("a sum of more inputs than a kernel has bindings", [](Example& e) {
    Value x = e.input({3, 5});
    for (int i = 0; i < 12; ++i) x = e.map(S::add, {x, e.input({i % 2 == 0 ? 3 : 1, 5})});
    return x;
  });
  cases.add("a tree with many values alive", [](Example& e) {
    const Value x = e.input({37});
    Values branches;
    for (int i = 0; i < 10; ++i) branches.push_back(e.map(S::sin, {e.map(S::mul, {x, e.number(i, x)})}));
    Value result = x;
    for (const Value& branch : branches) result = e.map(S::sub, {branch, result});
    return result;
  });
  cases.add("narrow integers wrap inside a chain", [](Example& e) {
    const Value x = e.input({37}, {u8, 100, 255});
    return e.node(op::Map{S::cast, f32}, {e.map(S::div, {e.map(S::add, {x, x}), e.number(3, x)})});
  });
}

}  // namespace

void add_map_cases(Cases& cases) {
  for (size_t i = 0; i < scalar_op_names.size(); ++i) {
    const auto operation = static_cast<S>(i);
    if (operation != S::cast && operation != S::bit_cast) add_operation(cases, operation);
  }
  for (const DType dtype : all_dtypes) {
    cases.add(fmt::format("select {}", name_of(dtype)), [=](Example& e) {
      return e.map(S::select,
                   {e.input({3, 1, 5}, any_of_type(boolean)), e.input({3, 7, 5}, any_of_type(dtype)),
                    e.constant({1, 7, 1}, any_of_type(dtype))});
    });
  }
  cases.add("select keeps out the NaN that it does not choose", [](Example& e) {
    const Value x = e.input_with_specials({99});
    return e.map(S::select, {e.map(S::is_nan, {x}), e.number(0, x), x});
  });
  add_casts(cases);
  add_broadcasts(cases);
  add_exact_arithmetic(cases);
  add_chains(cases);
}

}  // namespace vkc

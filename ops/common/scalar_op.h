// The operations that Map applies to single elements.
#pragma once

#include <array>
#include <string_view>

namespace vkc {

// clang-format off
enum class ScalarOp {
  // Any number.
  neg, abs, sign,
  // Floats. `round` sends halves to the even neighbour.
  floor, ceil, round, sqrt, exp, log, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh,
  atanh, erf, sigmoid, softplus,
  // Floats to booleans.
  is_nan, is_inf,
  // To Map::target. `cast` converts as make_tensor does; `bit_cast` needs types of one size.
  cast, bit_cast,
  // Two numbers. Integers wrap, their `div` cuts toward zero, and dividing one by 0 gives 0. `mod` has the
  // sign of the divisor and `fmod` that of the dividend. `min` and `max` spread NaN. An integer to a
  // negative power is 0, unless it is 1 or -1. `prelu` is a < 0 ? a * b : a.
  add, sub, mul, div, mod, fmod, pow, min, max, prelu,
  // Two of any type, to booleans.
  equal, less, less_equal,
  // Integers or booleans.
  bit_not, bit_and, bit_or, bit_xor,
  // Integers; shifting by the width or more gives 0, or -1 for a negative number shifted right.
  shift_left, shift_right,
  // A boolean and two of any type.
  select,
};
// clang-format on

inline constexpr auto scalar_op_names = std::to_array<std::string_view>(
    {"neg",        "abs",     "sign",    "floor",    "ceil",    "round",      "sqrt",        "exp",
     "log",        "sin",     "cos",     "tan",      "asin",    "acos",       "atan",        "sinh",
     "cosh",       "tanh",    "asinh",   "acosh",    "atanh",   "erf",        "sigmoid",     "softplus",
     "is_nan",     "is_inf",  "cast",    "bit_cast", "add",     "sub",        "mul",         "div",
     "mod",        "fmod",    "pow",     "min",      "max",     "prelu",      "equal",       "less",
     "less_equal", "bit_not", "bit_and", "bit_or",   "bit_xor", "shift_left", "shift_right", "select"});
static_assert(scalar_op_names.size() == static_cast<std::size_t>(ScalarOp::select) + 1);

constexpr std::string_view name_of(ScalarOp op) { return scalar_op_names[static_cast<std::size_t>(op)]; }

}  // namespace vkc

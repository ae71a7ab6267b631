// What the compiler needs of symbolic dimensions beyond the public arithmetic.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "vkc/dim.h"

namespace vkc {

using SymbolValues = std::map<std::string, Dim, std::less<>>;
using Symbols = std::set<std::string, std::less<>>;

/// A few steps can make an expression that is exponentially large. One past the limits of core/limits.h
/// becomes a mark, which spreads through arithmetic and equals nothing, as NaN does.
bool is_too_complex(const Dim& dim);

Symbols symbols_in(const Dim& dim);

/// Replaces the symbols that `values` names, and simplifies. A division by zero stays symbolic.
Dim substitute(const Dim& dim, const SymbolValues& values);
Dims substitute(const Dims& dims, const SymbolValues& values);

/// The name, if `dim` is one symbol and nothing else.
std::optional<std::string> symbol_name(const Dim& dim);

/// True when it holds for all values of the symbols; false when it does not, or that cannot be shown.
bool provably_less_equal(const Dim& a, const Dim& b);

/// The outermost operation of an expression, for storing it.
struct DimNode {
  /// The last two give the float32 nearest to left / right, as a fraction over a power of two.
  enum class Kind { number, symbol, add, multiply, floor_div, min, max, float_numerator, float_denominator };
  Kind kind = Kind::number;
  std::int64_t number = 0;
  std::string symbol;
  Dim left, right;
};
DimNode decompose(const Dim& dim);
Dim compose(const DimNode& node);

}  // namespace vkc

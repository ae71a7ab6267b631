// A Dim is kept as a polynomial in atoms (symbols, quotients, minima and maxima) with its terms and their
// factors sorted, so that expressions which are equal as polynomials compare equal.
#include <algorithm>
#include <array>
#include <cmath>
#include <compare>

#include "core/dim_algebra.h"
#include "core/limits.h"
#include "core/shapes.h"
#include "core/text.h"

namespace vkc {
namespace {

using Kind = DimNode::Kind;
using Atom = std::shared_ptr<const DimNode>;
using Factors = std::vector<Atom>;

struct Term {
  int64_t coefficient;
  Factors factors;
};

// Saturating, so that an absurd size is refused by a limit instead of wrapping to a plausible one.
int64_t add(int64_t a, int64_t b) {
  int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}
int64_t multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? ((a < 0) != (b < 0) ? INT64_MIN : INT64_MAX) : product;
}
int64_t divide_down(int64_t a, int64_t b) {
  if (b == -1) return multiply(a, -1);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// Of an expression as `decompose` writes it out.
struct Complexity {
  int64_t operations = 0, depth = 0;

  Complexity joined_with(const Complexity& other) const {
    return {operations + other.operations + 1, std::max(depth, other.depth) + 1};
  }
  bool is_past_limits() const { return operations > max_dim_operations || depth > max_dim_depth; }
};

Complexity complexity_of(std::span<const Term> terms);
std::optional<int64_t> lower_bound(std::span<const Term> terms);

}  // namespace

struct Dim::Terms {
  std::vector<Term> list;
  // Kept, since parts are shared and a walk would meet them again and again.
  Complexity complexity = complexity_of(list);
  std::optional<int64_t> least = lower_bound(list);
};

struct DimAlgebra {
  static Complexity complexity(const Dim& dim) { return dim.terms_ ? dim.terms_->complexity : Complexity(); }

  static std::optional<int64_t> least(const Dim& dim) {
    if (dim.is_static()) return dim.constant_;
    return dim.terms_->least ? std::optional(add(*dim.terms_->least, dim.constant_)) : std::nullopt;
  }

  static Dim too_complex() {
    const Atom mark = std::make_shared<DimNode>(DimNode{.kind = Kind::symbol, .symbol = "too complex"});
    Dim dim;
    dim.terms_ = std::make_shared<Dim::Terms>(Dim::Terms{{{1, {mark}}}, {max_dim_operations + 1}, {}});
    return dim;
  }

  static std::span<const Term> symbolic_terms(const Dim& dim) {
    return dim.terms_ ? std::span(dim.terms_->list) : std::span<const Term>();
  }

  /// With the constant as a last term without factors.
  static std::vector<Term> terms(const Dim& dim) {
    std::vector<Term> list(symbolic_terms(dim).begin(), symbolic_terms(dim).end());
    if (dim.constant_ != 0) list.push_back({dim.constant_, {}});
    return list;
  }

  static std::strong_ordering compare(const Atom& a, const Atom& b) {
    if (a == b) return std::strong_ordering::equal;
    if (a->kind != b->kind) return a->kind <=> b->kind;
    if (a->kind == Kind::symbol) return a->symbol <=> b->symbol;
    const auto left = compare(a->left, b->left);
    return std::is_neq(left) ? left : compare(a->right, b->right);
  }

  static std::strong_ordering compare(const Term& a, const Term& b) {
    const auto factors = compare_lists<Atom>(a.factors, b.factors);
    return std::is_neq(factors) ? factors : a.coefficient <=> b.coefficient;
  }

  static std::strong_ordering compare(const Dim& a, const Dim& b) {
    if (a.constant_ != b.constant_ || a.terms_ == b.terms_) return a.constant_ <=> b.constant_;
    return compare_lists(symbolic_terms(a), symbolic_terms(b));
  }

  template <class T>
  static std::strong_ordering compare_lists(std::span<const T> a, std::span<const T> b) {
    return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                  [](const T& x, const T& y) { return compare(x, y); });
  }

  static constexpr auto before = [](const auto& a, const auto& b) { return std::is_lt(compare(a, b)); };

  static Dim sum(std::vector<Term> list) {
    for (Term& term : list) std::sort(term.factors.begin(), term.factors.end(), before);
    std::sort(list.begin(), list.end(), before);
    Dim dim;
    std::vector<Term> merged;
    for (Term& term : list) {
      if (term.factors.empty()) {
        dim.constant_ = add(dim.constant_, term.coefficient);
      } else if (!merged.empty() && std::is_eq(compare_lists<Atom>(merged.back().factors, term.factors))) {
        merged.back().coefficient = add(merged.back().coefficient, term.coefficient);
      } else {
        merged.push_back(std::move(term));
      }
    }
    std::erase_if(merged, [](const Term& term) { return term.coefficient == 0; });
    if (!merged.empty()) dim.terms_ = std::make_shared<Dim::Terms>(Dim::Terms{std::move(merged)});
    return is_too_complex(dim) ? too_complex() : dim;
  }

  static Dim atom(DimNode node) { return sum({{1, {std::make_shared<DimNode>(std::move(node))}}}); }
};

namespace {

/// The atom, if `dim` is one atom plus a constant.
const DimNode* lone_atom(const Dim& dim) {
  const auto terms = DimAlgebra::symbolic_terms(dim);
  const bool lone = terms.size() == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1;
  return lone ? terms[0].factors[0].get() : nullptr;
}

Complexity complexity_of(std::span<const Term> terms) {
  Complexity sum;
  for (const Term& term : terms) {
    Complexity product;
    for (const Atom& factor : term.factors) {
      product = product.joined_with(
          DimAlgebra::complexity(factor->left).joined_with(DimAlgebra::complexity(factor->right)));
    }
    sum = sum.joined_with(product);
  }
  return sum;
}

std::optional<int64_t> lower_bound(const Dim& dim) { return DimAlgebra::least(dim); }

std::optional<int64_t> lower_bound(const DimNode& atom) {
  if (atom.kind == Kind::symbol) return 0;
  const auto left = lower_bound(atom.left);
  const auto right = lower_bound(atom.right);
  if (atom.kind == Kind::float_denominator) return 1;
  if (atom.kind == Kind::float_numerator) return left >= 0 && right >= 0 ? std::optional(0) : std::nullopt;
  if (atom.kind == Kind::max) return std::max(left, right);
  if (atom.kind == Kind::min) return std::min(left, right);
  if (!left || right < 0) return std::nullopt;
  if (atom.right.is_static() && *right > 0) return divide_down(*left, *right);
  return std::min<int64_t>(*left, 0);
}

std::optional<int64_t> lower_bound(std::span<const Term> terms) {
  int64_t total = 0;
  for (const Term& term : terms) {
    int64_t product = term.coefficient;
    for (const Atom& factor : term.factors) {
      const auto least = lower_bound(*factor);
      if (!least || term.coefficient < 0 || (*least < 0 && term.factors.size() > 1)) return std::nullopt;
      product = multiply(product, *least);
    }
    total = add(total, product);
  }
  return total;
}

std::optional<Term> exact_quotient(Term term, const Term& divisor) {
  const int64_t quotient = divide_down(term.coefficient, divisor.coefficient);
  if (multiply(quotient, divisor.coefficient) != term.coefficient) return std::nullopt;
  term.coefficient = quotient;
  for (const Atom& factor : divisor.factors) {
    const auto same = [&](const Atom& other) { return std::is_eq(DimAlgebra::compare(factor, other)); };
    const auto found = std::find_if(term.factors.begin(), term.factors.end(), same);
    if (found == term.factors.end()) return std::nullopt;
    term.factors.erase(found);
  }
  return term;
}

/// Long division by the divisor's highest term, which serves shapes such as (h+1)*(w+1)*c / (h+1).
std::optional<Dim> exact_quotient(Dim rest, const Dim& divisor) {
  const auto highest = [](const Dim& dim) {
    const std::vector<Term> terms = DimAlgebra::terms(dim);
    return *std::max_element(terms.begin(), terms.end(), [](const Term& a, const Term& b) {
      if (a.factors.size() != b.factors.size()) return a.factors.size() < b.factors.size();
      return DimAlgebra::before(b, a);
    });
  };
  constexpr int most_steps = 64;
  Dim quotient;
  for (int step = 0; step < most_steps && rest != 0; ++step) {
    const std::optional<Term> term = exact_quotient(highest(rest), highest(divisor));
    if (!term) return std::nullopt;
    const Dim part = DimAlgebra::sum({*term});
    quotient = quotient + part;
    rest = rest - part * divisor;
  }
  return rest == 0 ? std::optional(quotient) : std::nullopt;
}

Dim floor_div_by_positive(const Dim& dim, int64_t divisor) {
  std::vector<Term> whole;
  std::vector<Term> remainder;
  for (const Term& term : DimAlgebra::terms(dim)) {
    const bool splits = term.factors.empty() || term.coefficient % divisor == 0;
    const int64_t quotient = splits ? divide_down(term.coefficient, divisor) : 0;
    whole.push_back({quotient, term.factors});
    remainder.push_back({add(term.coefficient, multiply(quotient, -divisor)), term.factors});
  }
  Dim outside = DimAlgebra::sum(whole);
  const Dim inside = DimAlgebra::sum(remainder);
  if (inside.is_static()) return outside;
  // Strided layers stack quotients: (x/a + k)/b is (x + k*a)/(a*b).
  const DimNode* inner = lone_atom(inside);
  if (inner != nullptr && inner->kind == Kind::floor_div && inner->right.is_static() && inner->right != 0) {
    return outside + floor_div(inner->left + inside.value() * inner->right, inner->right * divisor);
  }
  return outside + DimAlgebra::atom({.kind = Kind::floor_div, .left = inside, .right = divisor});
}

/// Whether `holds` for `dim`, or for anything that `dim` is the `kind` (min or max) of, however nested.
template <class Predicate>
bool any_candidate(Kind kind, const Dim& dim, const Predicate& holds) {
  if (holds(dim)) return true;
  const DimNode* atom = lone_atom(dim);
  return atom != nullptr && atom->kind == kind &&
         (any_candidate(kind, atom->left + dim.value(), holds) ||
          any_candidate(kind, atom->right + dim.value(), holds));
}

Dim part_of_float(const DimNode& node) {
  if (!node.left.is_static() || !node.right.is_static() || node.right == 0) return DimAlgebra::atom(node);
  const auto nearest = static_cast<float>(static_cast<long double>(node.left.value()) / node.right.value());
  double numerator = std::clamp<double>(nearest, -0x1p62, 0x1p62);
  int64_t denominator = 1;
  for (; numerator != std::floor(numerator) && denominator < int64_t{1} << 62; denominator *= 2)
    numerator *= 2;
  return node.kind == Kind::float_numerator ? static_cast<int64_t>(numerator) : denominator;
}

Dim extremum(Kind kind, const Dim& a, const Dim& b) {
  if (provably_less_equal(a, b)) return kind == Kind::min ? a : b;
  if (provably_less_equal(b, a)) return kind == Kind::min ? b : a;
  const bool in_order = DimAlgebra::before(a, b);
  return DimAlgebra::atom({.kind = kind, .left = in_order ? a : b, .right = in_order ? b : a});
}

/// Remembers each atom, since one may be met exponentially often.
class Substitution {
 public:
  explicit Substitution(const SymbolValues& values) : values_(values) {}

  Dim of(const Dim& dim) {
    if (dim.is_static() || is_too_complex(dim)) return dim;
    Dim sum = dim.value();
    for (const Term& term : DimAlgebra::symbolic_terms(dim)) {
      Dim product = term.coefficient;
      for (const Atom& factor : term.factors) product = product * of(factor);
      sum = sum + product;
    }
    return sum;
  }

 private:
  Dim of(const Atom& atom) {
    if (atom->kind == Kind::symbol) {
      const auto found = values_.find(atom->symbol);
      return found != values_.end() ? found->second : DimAlgebra::sum({{1, {atom}}});
    }
    if (const auto found = done_.find(atom.get()); found != done_.end()) return found->second;
    return done_[atom.get()] =
               compose({.kind = atom->kind, .left = of(atom->left), .right = of(atom->right)});
  }

  const SymbolValues& values_;
  std::map<const DimNode*, Dim> done_;
};

void collect_symbols(const Dim& dim, Symbols& symbols, std::set<const DimNode*>& seen) {
  for (const Term& term : DimAlgebra::symbolic_terms(dim)) {
    for (const Atom& atom : term.factors) {
      if (atom->kind == Kind::symbol) {
        symbols.insert(atom->symbol);
      } else if (seen.insert(atom.get()).second) {
        collect_symbols(atom->left, symbols, seen);
        collect_symbols(atom->right, symbols, seen);
      }
    }
  }
}

/// Once `parts_left` are written, the rest is left out.
std::string spelled(const Dim& dim, int& parts_left) {
  if (dim.is_static()) return std::to_string(dim.value());
  if (parts_left-- <= 0) return "...";
  const DimNode node = decompose(dim);
  if (node.kind == Kind::symbol) return printable(node.symbol);
  const std::string left = spelled(node.left, parts_left);
  const std::string right = spelled(node.right, parts_left);
  if (node.kind == Kind::add) return left + (right[0] == '-' ? " - " + right.substr(1) : " + " + right);
  if (node.kind == Kind::multiply) return left + '*' + right;
  constexpr std::array names = {"floor_div(", "min(", "max(", "float_numerator(", "float_denominator("};
  const char* function = names[static_cast<size_t>(node.kind) - static_cast<size_t>(Kind::floor_div)];
  return function + left + ", " + right + ')';
}

}  // namespace

bool is_too_complex(const Dim& dim) { return DimAlgebra::complexity(dim).is_past_limits(); }

Symbols symbols_in(const Dim& dim) {
  Symbols symbols;
  std::set<const DimNode*> seen;
  collect_symbols(dim, symbols, seen);
  return symbols;
}

Dim Dim::symbol(std::string name) {
  return DimAlgebra::atom({.kind = Kind::symbol, .symbol = std::move(name)});
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) return add(a.value(), b.value());
  if (is_too_complex(a) || is_too_complex(b)) return DimAlgebra::too_complex();
  std::vector<Term> terms = DimAlgebra::terms(a);
  for (Term& term : DimAlgebra::terms(b)) terms.push_back(std::move(term));
  return DimAlgebra::sum(std::move(terms));
}

Dim operator-(const Dim& a, const Dim& b) { return a + b * -1; }

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) return multiply(a.value(), b.value());
  const int64_t count = std::ssize(DimAlgebra::symbolic_terms(a)) * std::ssize(DimAlgebra::symbolic_terms(b));
  if (is_too_complex(a) || is_too_complex(b) || count > 2 * max_dim_depth) return DimAlgebra::too_complex();
  std::vector<Term> products;
  for (const Term& left : DimAlgebra::terms(a)) {
    for (Term& right : DimAlgebra::terms(b)) {
      right.coefficient = multiply(left.coefficient, right.coefficient);
      right.factors.insert(right.factors.end(), left.factors.begin(), left.factors.end());
      products.push_back(std::move(right));
    }
  }
  return DimAlgebra::sum(std::move(products));
}

bool operator==(const Dim& a, const Dim& b) {
  return std::is_eq(DimAlgebra::compare(a, b)) && !is_too_complex(a);
}

Dim floor_div(const Dim& a, const Dim& b) {
  if (is_too_complex(a) || is_too_complex(b)) return DimAlgebra::too_complex();
  if (b.is_static() && b != 0) {
    if (a.is_static()) return divide_down(a.value(), b.value());
    return b.value() > 0 ? floor_div_by_positive(a, b.value()) : floor_div(a * -1, b * -1);
  }
  if (const std::optional<Dim> exact = b == 0 ? std::nullopt : exact_quotient(a, b)) return *exact;
  return DimAlgebra::atom({.kind = Kind::floor_div, .left = a, .right = b});
}

Dim ceil_div(const Dim& a, const Dim& b) {
  return provably_less_equal(0, b) ? floor_div(a + b - 1, b) : floor_div(a * -1, b) * -1;
}

Dim min(const Dim& a, const Dim& b) { return extremum(Kind::min, a, b); }
Dim max(const Dim& a, const Dim& b) { return extremum(Kind::max, a, b); }

bool provably_less_equal(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static()) return a.value() <= b.value();
  return any_candidate(Kind::min, a, [&](const Dim& candidate) { return lower_bound(b - candidate) >= 0; }) ||
         any_candidate(Kind::max, b, [&](const Dim& candidate) { return lower_bound(candidate - a) >= 0; });
}

DimNode decompose(const Dim& dim) {
  if (dim.is_static()) return {.number = dim.value()};
  std::vector<Term> terms = DimAlgebra::terms(dim);
  Term last = std::move(terms.back());
  terms.pop_back();
  if (!terms.empty()) {
    return {.kind = Kind::add, .left = DimAlgebra::sum(terms), .right = DimAlgebra::sum({last})};
  }
  if (const DimNode* atom = lone_atom(dim)) return *atom;
  const Dim factor = DimAlgebra::sum({{1, {last.factors.back()}}});
  last.factors.pop_back();
  return {.kind = Kind::multiply, .left = DimAlgebra::sum({last}), .right = factor};
}

Dim compose(const DimNode& node) {
  switch (node.kind) {
    case Kind::number: break;
    case Kind::symbol: return Dim::symbol(node.symbol);
    case Kind::add: return node.left + node.right;
    case Kind::multiply: return node.left * node.right;
    case Kind::floor_div: return floor_div(node.left, node.right);
    case Kind::float_numerator:
    case Kind::float_denominator: return part_of_float(node);
    case Kind::min:
    case Kind::max: return extremum(node.kind, node.left, node.right);
  }
  return node.number;
}

Dim substitute(const Dim& dim, const SymbolValues& values) {
  return values.empty() ? dim : Substitution(values).of(dim);
}

Dims substitute(const Dims& dims, const SymbolValues& values) {
  Dims result;
  for (const Dim& dim : dims) result.push_back(substitute(dim, values));
  return result;
}

std::optional<std::string> symbol_name(const Dim& dim) {
  const DimNode* atom = dim.value() == 0 && !is_too_complex(dim) ? lone_atom(dim) : nullptr;
  return atom != nullptr && atom->kind == Kind::symbol ? std::optional(atom->symbol) : std::nullopt;
}

std::string Dim::to_string() const {
  int parts_left = 200;
  return spelled(*this, parts_left);
}

}  // namespace vkc

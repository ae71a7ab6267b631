#include "checks.h"

namespace vkc {
namespace {

TEST_CASE("equal polynomials compare equal") {
  const Dim h = Dim::symbol("h");
  const Dim w = Dim::symbol("w");
  CHECK((h + 1) * (w + 1) == w * h + h + w + 1);
  CHECK((h - h).is_static());
  CHECK(h != w);
  CHECK(floor_div(h * w * 6, w * 2) == h * 3);
  CHECK(floor_div((h + 1) * (w + 1) * 3, h + 1) == w * 3 + 3);
  CHECK(floor_div(h * 4 + 3, 2) == h * 2 + 1);
  CHECK(ceil_div(ceil_div(h, 2), 2) == ceil_div(h, 4));
  CHECK(max(h, w) == max(w, h));
  CHECK(min(h, h + 1) == h);
  CHECK(max(h, 0) == h);
}

TEST_CASE("broadcasting the same sizes again does not grow the expression") {
  const Dim h = Dim::symbol("h");
  const Dim widest = max(max(h, Dim::symbol("w")), Dim::symbol("d"));
  CHECK(max(widest, h) == widest);
  const Dim narrowest = min(min(h, Dim::symbol("w")), Dim::symbol("d"));
  CHECK(min(narrowest, h) == narrowest);
}

TEST_CASE("dimensions print as they would be written") {
  const Dim h = Dim::symbol("h");
  CHECK((h * 2 + 1).to_string() == "2*h + 1");
  CHECK((h - 3).to_string() == "h - 3");
  CHECK(to_string(Dims{1, floor_div(h, 2)}) == "1x(floor_div(h, 2))");
  CHECK(Dim::symbol("\x1b").to_string() == "\\x1b");
}

TEST_CASE("overflow saturates, and a division by zero stays symbolic") {
  CHECK(Dim(INT64_MAX) + 1 == INT64_MAX);
  CHECK(Dim(INT64_MAX) * -2 == INT64_MIN);
  CHECK(floor_div(INT64_MIN, -1) == INT64_MAX);
  CHECK(!floor_div(4, 0).is_static());
  CHECK(!substitute(floor_div(4, Dim::symbol("n")), {{"n", 0}}).is_static());
}

TEST_CASE("an expression past the limits becomes a mark that equals nothing, and that no shape may have") {
  Dim dim = Dim::symbol("h");
  for (int level = 0; level < 100; ++level) dim = floor_div(dim, dim + Dim::symbol("w") + 2);
  CHECK(is_too_complex(dim));
  CHECK(is_too_complex(dim - dim));
  CHECK(is_too_complex(substitute(dim, {{"h", 1}, {"w", 1}})));
  CHECK(dim != Dim(dim));
  CHECK(!provably_less_equal(0, dim));
  check_refused(check_dims({dim}), "too complex");
}

TEST_CASE("substitution replaces all symbols at once") {
  const Dim h = Dim::symbol("h");
  const Dim w = Dim::symbol("w");
  CHECK(substitute(h * 2 + w, {{"h", w}, {"w", h}}) == w * 2 + h);
}

/// An expression, and its value worked out with plain integers.
struct Sample {
  Dim dim;
  int64_t value;
};

int64_t plain_floor_div(int64_t a, int64_t b) { return (a - (a % b + b) % b) / b; }

Sample random_sample(std::mt19937& random, const SymbolValues& symbols, int depth) {
  if (depth == 0) {
    const auto number = static_cast<int64_t>(random() % 13) - 4;
    if (random() % 2 == 0) return {number, number};
    const auto& [name, value] = *std::next(symbols.begin(), static_cast<int>(random() % symbols.size()));
    return {Dim::symbol(name), value.value()};
  }
  const Sample a = random_sample(random, symbols, depth - 1);
  const Sample b = random_sample(random, symbols, static_cast<int>(random() % depth));
  const auto choice = random() % 8;
  if (choice == 0) return {a.dim - b.dim, a.value - b.value};
  if (choice == 1) return {a.dim * b.dim, a.value * b.value};
  if (choice == 2) return {min(a.dim, b.dim), std::min(a.value, b.value)};
  if (choice == 3) return {max(a.dim, b.dim), std::max(a.value, b.value)};
  if (choice == 4 || b.value == 0) return {a.dim + b.dim, a.value + b.value};
  if (choice == 5) return {ceil_div(a.dim, b.dim), -plain_floor_div(-a.value, b.value)};
  return {floor_div(a.dim, b.dim), plain_floor_div(a.value, b.value)};
}

TEST_CASE("random expressions agree with plain integers") {
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    SymbolValues symbols;
    for (const char* name : {"a", "b", "c"}) symbols[name] = static_cast<int64_t>(random() % 12);
    const Sample x = random_sample(random, symbols, 1 + round % 5);
    const Sample y = random_sample(random, symbols, round % 3);
    INFO(x.dim.to_string(), " and ", y.dim.to_string(), " at ",
         to_string(Dims{symbols["a"], symbols["b"], symbols["c"]}));
    REQUIRE(substitute(x.dim, symbols).to_string() == std::to_string(x.value));
    REQUIRE(compose(decompose(x.dim)) == x.dim);
    if (provably_less_equal(x.dim, y.dim)) REQUIRE(x.value <= y.value);
    if (provably_less_equal(y.dim, x.dim)) REQUIRE(y.value <= x.value);
  }
}

}  // namespace
}  // namespace vkc

#include "ir/symbols.h"

#include "control/control.h"
#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"

namespace vkc {
namespace {

/// For an operation that only rises, or only falls, with each operand.
Bounds bounds_at_corners(DimNode::Kind kind, const Bounds& left, const Bounds& right) {
  const Dim first = compose({.kind = kind, .left = left.low, .right = right.low});
  Bounds bounds = {first, first};
  for (const Dim& a : {left.low, left.high}) {
    for (const Dim& b : {right.low, right.high}) {
      const Dim corner = compose({.kind = kind, .left = a, .right = b});
      bounds = {min(bounds.low, corner), max(bounds.high, corner)};
    }
  }
  return bounds;
}

Bounds bounds_of_quotient(const Bounds& left, const Bounds& right) {
  if (provably_less_equal(0, right.low))
    return bounds_at_corners(DimNode::Kind::floor_div, left, {max(right.low, 1), max(right.high, 1)});
  const Dim largest = max(left.high, 0 - left.low);
  return {0 - largest, largest};
}

class SizeChecker {
 public:
  explicit SizeChecker(const Graph& graph) {
    for (const NamedValue& input : graph.inputs()) {
      for (const Dim& dim : graph.type(input.id).dims) defined_.merge(symbols_in(dim));
    }
    inputs_are_known_ = defined_.empty();
  }

  Status check(const Graph& graph) {
    Words local;
    for (const Node& node : graph.nodes()) {
      if (const Status checked = check(node, local); !checked)
        return checked.with_context(describe(node.op, node.origins));
      for (const Body& body : node.bodies) VKC_TRY(check(*body));
    }
    for (const std::string& symbol : local) defined_.erase(symbol);
    return {};
  }

 private:
  Status check(const Node& node, Words& local) {
    if (const std::optional<std::string> symbol = defined_symbol(node)) {
      VKC_TRY(check(node.op.as<op::Size>()->capacity));
      local.push_back(*symbol);
      return defined_.insert(*symbol).second ? Status()
                                             : invalid("size {} is defined twice", in_quotes(*symbol));
    }
    for (const Dim& dim : dims_in(node.op)) VKC_TRY(check(dim));
    return {};
  }

  Status check(const Dim& dim) const {
    if (dim.is_static()) return {};
    if (is_too_complex(dim)) return too_complex();
    const Symbols symbols = symbols_in(dim);
    const auto is_defined = [&](const std::string& symbol) { return defined_.contains(symbol); };
    // Without a symbol it divides by zero, but perhaps in a branch that the input sizes will rule out.
    if (symbols.empty() ? !inputs_are_known_ : std::all_of(symbols.begin(), symbols.end(), is_defined))
      return {};
    return invalid("expected numbers once the input shapes are known, found {}", dim.to_string());
  }

  Symbols defined_;
  bool inputs_are_known_;
};

}  // namespace

Status check_sizes(const Graph& graph) { return SizeChecker(graph).check(graph); }

Dims dims_in(const Primitive& op) {
  Dims found;
  for (const Attribute& attribute : op.attributes()) {
    const Dims* dims = std::get_if<Dims>(&attribute.values);
    if (dims != nullptr) found.insert(found.end(), dims->begin(), dims->end());
  }
  return found;
}

void add_symbols(const Node& node, Symbols& symbols) {
  for (const Dim& dim : dims_in(node.op)) symbols.merge(symbols_in(dim));
  for (const Body& body : node.bodies) {
    for (const Node& inner : body->nodes()) add_symbols(inner, symbols);
  }
}

std::optional<std::string> defined_symbol(const Node& node) {
  const auto* size = node.op.as<op::Size>();
  return size != nullptr ? symbol_name(size->symbol) : std::nullopt;
}

Result<Primitive> substitute(const Primitive& op, const SymbolValues& symbols) {
  if (symbols.empty()) return op;
  Attributes attributes = op.attributes();
  for (Attribute& attribute : attributes) {
    if (Dims* dims = std::get_if<Dims>(&attribute.values)) *dims = substitute(*dims, symbols);
  }
  return Primitive::from_attributes(op.name(), std::move(attributes));
}

Bounds bounds_of(const Dim& dim, const SymbolValues& capacities) {
  if (dim.is_static()) return {dim, dim};
  const DimNode node = decompose(dim);
  if (node.kind == DimNode::Kind::symbol) {
    const auto found = capacities.find(node.symbol);
    return found == capacities.end() ? Bounds{dim, dim} : Bounds{0, found->second};
  }
  const Bounds left = bounds_of(node.left, capacities);
  const Bounds right = bounds_of(node.right, capacities);
  if (left.low == left.high && right.low == right.high) {
    const Dim exact = compose({.kind = node.kind, .left = left.low, .right = right.low});
    return {exact, exact};
  }
  // These jump about, so they have no useful bounds.
  if (node.kind == DimNode::Kind::float_numerator || node.kind == DimNode::Kind::float_denominator)
    return {dim, dim};
  if (node.kind == DimNode::Kind::multiply) return bounds_at_corners(node.kind, left, right);
  if (node.kind == DimNode::Kind::floor_div) return bounds_of_quotient(left, right);
  return {compose({.kind = node.kind, .left = left.low, .right = right.low}),
          compose({.kind = node.kind, .left = left.high, .right = right.high})};
}

}  // namespace vkc

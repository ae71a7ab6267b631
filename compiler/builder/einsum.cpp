// Einstein summation as transposes and matrix products.
#include "builder/arguments.h"
#include "core/text.h"

namespace vkc {
namespace {

/// One character for each axis: its letter, or under an ellipsis its distance from the ellipsis's end.
using Labels = std::string;

struct Term {
  Value value;
  Labels labels;

  Dims dims(const Labels& of) const { return permuted(value.dims(), axes(of)); }
  Axes axes(const Labels& of) const {
    Axes found;
    for (const char label : of) found.push_back(static_cast<int64_t>(labels.find(label)));
    return found;
  }
  Value ordered(const Labels& order) const { return transpose(value, axes(order)); }
};

bool is_letter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }
bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

Labels shared(Labels labels, const Labels& other) {
  std::erase_if(labels, [&](char label) { return !has(other, label); });
  return labels;
}

Labels without(Labels labels, const Labels& other) {
  std::erase_if(labels, [&](char label) { return has(other, label); });
  return labels;
}

Result<Labels> parse_labels(std::string_view text, int64_t ellipsis_rank) {
  Labels labels(text);
  const size_t ellipsis = labels.find("...");
  if (ellipsis != Labels::npos) labels.erase(ellipsis, 3);
  if (!std::all_of(labels.begin(), labels.end(), is_letter)) {
    return invalid("expected letters and at most one ellipsis, found {}", in_quotes(text));
  }
  for (char axis = 1; ellipsis != Labels::npos && axis <= ellipsis_rank; ++axis)
    labels.insert(ellipsis, 1, axis);
  return labels;
}

Result<std::vector<Term>> parse_operands(std::string_view text, const std::vector<Value>& operands) {
  const size_t count = std::count(text.begin(), text.end(), ',') + 1;
  if (count != operands.size()) return invalid("expected {} operands, found {}", count, operands.size());
  std::vector<Term> terms;
  for (const Value& operand : operands) {
    const std::string_view part = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    VKC_ASSIGN(Labels labels, parse_labels(part, operand.rank() - (std::ssize(part) - 3)));
    if (std::ssize(labels) != operand.rank()) {
      return invalid("{} does not name the axes of shape {}", in_quotes(part), to_string(operand.dims()));
    }
    terms.push_back({operand, std::move(labels)});
  }
  return terms;
}

/// With no text, the result is the ellipsis and then the letters that appear once, in order.
Result<Labels> parse_result(std::optional<std::string_view> text, const std::vector<Term>& terms) {
  Labels all;
  for (const Term& term : terms) all += term.labels;
  std::sort(all.begin(), all.end());
  std::string implicit = "...";
  char ellipsis_rank = 0;
  for (const char label : all) {
    if (!is_letter(label)) ellipsis_rank = label;
    if (is_letter(label) && all.find(label) == all.rfind(label)) implicit += label;
  }
  VKC_ASSIGN(Labels labels, parse_labels(text.value_or(implicit), ellipsis_rank));
  for (const char label : labels) {
    if (has(all, label) && labels.find(label) == labels.rfind(label)) continue;
    return invalid("the result names {} twice, or no operand has it", in_quotes({&label, 1}));
  }
  return labels;
}

Term take_diagonals(Term term) {
  for (const char label : Labels(term.labels)) {
    const auto first = static_cast<int64_t>(term.labels.find(label));
    const auto last = static_cast<int64_t>(term.labels.rfind(label));
    if (first == last) continue;
    const Value square = move_axis(move_axis(term.value, last, -1), first, -1);
    const Dim size = square.dim(-1);
    const Value flat = reshape(square, joined({dims_between(square, 0, square.rank() - 2), {size * size}}));
    term.value = take(flat, arange(Builder::of(flat), size) * dim_scalar(flat, size + 1), -1);
    term.labels.erase(last, 1).erase(first, 1).push_back(label);
  }
  return term;
}

Term sum_unless_in(const Term& term, const Labels& needed) {
  return {sum(term.value, term.axes(without(term.labels, needed))), shared(term.labels, needed)};
}

/// Each label of either term is in the other or in `needed`.
Result<Term> contract(const Term& a, const Term& b, const Labels& needed) {
  if (!a.value.valid() || !b.value.valid()) return Term{a.value.valid() ? b.value : a.value, a.labels};
  const Labels batch = shared(shared(a.labels, b.labels), needed);
  const Labels inner = without(shared(a.labels, b.labels), needed);
  const Labels rows = without(a.labels, b.labels);
  const Labels columns = without(b.labels, a.labels);
  VKC_ASSIGN(const Dims batch_dims, broadcast_shapes(a.dims(batch), b.dims(batch)));
  VKC_ASSIGN(const Dims inner_dims, broadcast_shapes(a.dims(inner), b.dims(inner)));
  const auto matrices = [&](const Term& term, const Labels& order, const Dims& down, const Dims& across) {
    const Value full = broadcast_to(term.ordered(batch + order), joined({term.dims(batch), down, across}));
    return reshape(full, joined({term.dims(batch), {element_count(down), element_count(across)}}));
  };
  const Value left = matrices(a, rows + inner, a.dims(rows), inner_dims);
  const Value right = matrices(b, inner + columns, inner_dims, b.dims(columns));
  const Value product = inner.empty() ? left * right : matmul(left, right);
  return Term{reshape(product, joined({batch_dims, a.dims(rows), b.dims(columns)})), batch + rows + columns};
}

Result<Value> evaluate_equation(std::string equation, const std::vector<Value>& operands) {
  std::erase(equation, ' ');
  const std::string_view text = equation;
  const size_t arrow = text.find("->");
  VKC_ASSIGN(const std::vector<Term> terms, parse_operands(text.substr(0, arrow), operands));
  const auto result_text = arrow == Labels::npos ? std::nullopt : std::optional(text.substr(arrow + 2));
  VKC_ASSIGN(const Labels result, parse_result(result_text, terms));
  Term total = take_diagonals(terms[0]);
  for (size_t i = 1; i < terms.size(); ++i) {
    Labels needed = result;
    for (size_t later = i + 1; later < terms.size(); ++later) needed += terms[later].labels;
    const Term next = sum_unless_in(take_diagonals(terms[i]), needed + total.labels);
    VKC_ASSIGN(total, contract(sum_unless_in(total, needed + next.labels), next, needed));
  }
  return sum_unless_in(total, result).ordered(result);
}

}  // namespace

Value einsum(std::string_view equation, const std::vector<Value>& operands) {
  if (operands.empty()) return {};
  const Result<Value> result = evaluate_equation(std::string(equation), operands);
  if (result) return *result;
  return refuse(operands[0], "einsum", result.status().with_context("equation " + in_quotes(equation)));
}

}  // namespace vkc

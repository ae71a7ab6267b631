#include "shape_arithmetic.h"

#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "broadcast/broadcast.h"
#include "builder/arguments.h"
#include "concat/concat.h"
#include "core/elements.h"
#include "dim_value/dim_value.h"
#include "gather/gather.h"
#include "map/map.h"
#include "reduce/reduce.h"
#include "reshape/reshape.h"
#include "slice/slice.h"
#include "transpose/transpose.h"

namespace vkc::onnx {
namespace {

/// Longer tensors are data.
constexpr int64_t longest_shape_tensor = 64;
/// Keeps its product with the denominator of a float32 of ordinary size within 64 bits.
constexpr int64_t largest_denominator = int64_t{1} << 34;

/// One element, as an exact fraction.
struct Number {
  Dim numerator;
  Dim denominator = 1;
  /// Known to be at least 0, as the size of a tensor is even where its expression does not show it.
  bool is_size = false;

  bool is_whole() const { return denominator == 1; }
};
using Numbers = std::vector<Number>;

std::optional<Number> fraction(const Dim& numerator, const Dim& denominator, bool is_size) {
  const bool is_vast =
      denominator.is_static() && max(denominator, 0 - denominator).value() > largest_denominator;
  if (denominator == 0 || is_vast) return std::nullopt;
  const Dim quotient = floor_div(numerator, denominator);
  if (quotient * denominator == numerator) return Number{quotient, 1, is_size};
  return Number{numerator, denominator, is_size};
}

/// The simplest fraction that rounds to `value`, by continued fractions: 7/10 for 0.7f.
std::optional<Number> simplest_fraction(double value) {
  const auto rounds_to_value = [&](double other) {
    return other == value || static_cast<float>(other) == value;
  };
  std::array<double, 2> previous = {0, 1};
  std::array<double, 2> current = {1, 0};
  for (double rest = value; std::abs(rest) < 0x1p53 && current[1] <= largest_denominator;) {
    const double whole = std::floor(rest);
    previous = std::exchange(current, {whole * current[0] + previous[0], whole * current[1] + previous[1]});
    if (std::max(std::abs(current[0]), current[1]) >= 0x1p62) break;
    if (rounds_to_value(current[0] / current[1])) {
      return fraction(static_cast<int64_t>(current[0]), static_cast<int64_t>(current[1]), value >= 0);
    }
    rest = 1 / (rest - whole);
  }
  return std::nullopt;
}

/// Whether float32 rounds as it does when the model runs, where floor(90 * 1.3f) is 116.
enum class Arithmetic { float32, ideal };

std::optional<Number> exact_fraction(double value) {
  if (!(std::abs(value) < 0x1p53)) return std::nullopt;
  int64_t denominator = 1;
  for (; value != std::floor(value) && denominator <= largest_denominator; denominator *= 2) value *= 2;
  return fraction(static_cast<int64_t>(value), denominator, value >= 0);
}

/// Sizes times halves, quarters and the like are exact, and keep their simple form.
Number rounded_to_float(const Number& x) {
  constexpr int64_t finest_exact_part = 256;
  if (x.denominator.is_static() && finest_exact_part % x.denominator.value() == 0) return x;
  const auto part = [&](DimNode::Kind kind) {
    return compose({.kind = kind, .left = x.numerator, .right = x.denominator});
  };
  return {part(DimNode::Kind::float_numerator), part(DimNode::Kind::float_denominator), x.is_size};
}

std::optional<Numbers> from_constant(const Tensor& tensor, Arithmetic arithmetic) {
  Numbers numbers;
  if (!is_float(tensor.dtype())) {
    for (const int64_t value : to_ints(tensor)) numbers.push_back({value, 1, value >= 0});
    return numbers;
  }
  for (const double value : to_doubles(tensor)) {
    const std::optional<Number> number = arithmetic == Arithmetic::float32 && tensor.dtype() == f32
                                             ? exact_fraction(value)
                                             : simplest_fraction(value);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

Number negated(const Number& x) { return {0 - x.numerator, x.denominator}; }
Number rounded_down(const Number& x) { return {floor_div(x.numerator, x.denominator), 1, x.is_size}; }
Number rounded_up(const Number& x) { return {ceil_div(x.numerator, x.denominator), 1, x.is_size}; }

Number cut_toward_zero(const Number& x) {
  if (x.is_size || x.is_whole()) return rounded_down(x);
  return {max(rounded_down(x).numerator, 0) + min(rounded_up(x).numerator, 0)};
}

/// Of whole numbers: 1 or 0.
Dim is_less(const Number& a, const Number& b) {
  if (a.is_size && provably_less_equal(b.numerator, 0)) return 0;
  if (b.is_size && provably_less_equal(a.numerator, -1)) return 1;
  return is_negative(a.numerator - b.numerator);
}

Dim differ(const Number& a, const Number& b) { return is_less(a, b) + is_less(b, a); }
Number truth(const Dim& one_or_zero) { return {one_or_zero, 1, true}; }

std::optional<Number> apply_to_whole(ScalarOp operation, const Numbers& operands) {
  const Number& a = operands.front();
  const Number& b = operands.back();
  const Dim& x = a.numerator;
  const Dim& y = b.numerator;
  switch (operation) {
    case ScalarOp::abs: return Number{a.is_size ? x : max(x, 0 - x), 1, true};
    case ScalarOp::min: return Number{min(x, y), 1, a.is_size && b.is_size};
    case ScalarOp::max: return Number{max(x, y), 1, a.is_size || b.is_size};
    case ScalarOp::mod: return Number{x - floor_div(x, y) * y, 1, b.is_size};
    case ScalarOp::fmod:
      return Number{x - cut_toward_zero({x, y, a.is_size && b.is_size}).numerator * y, 1, a.is_size};
    case ScalarOp::equal: return truth(1 - differ(a, b));
    case ScalarOp::less: return truth(is_less(a, b));
    case ScalarOp::less_equal: return truth(1 - is_less(b, a));
    case ScalarOp::select:
      return Number{x * operands[1].numerator + (1 - x) * y, 1, operands[1].is_size && b.is_size};
    default: return std::nullopt;
  }
}

std::optional<Number> apply_to_booleans(ScalarOp operation, const Numbers& operands) {
  const Dim& x = operands.front().numerator;
  const Dim& y = operands.back().numerator;
  switch (operation) {
    case ScalarOp::cast: return truth(differ(operands.front(), truth(0)));
    case ScalarOp::bit_not: return truth(1 - x);
    case ScalarOp::bit_and: return truth(min(x, y));
    case ScalarOp::bit_or: return truth(max(x, y));
    default: return apply_to_whole(operation, operands);
  }
}

std::optional<Number> apply_scalar(ScalarOp operation, DType result, const Numbers& operands) {
  const Number& a = operands.front();
  const Number& b = operands.back();
  const bool are_whole = std::all_of(operands.begin(), operands.end(), std::mem_fn(&Number::is_whole));
  if (result == boolean) return are_whole ? apply_to_booleans(operation, operands) : std::nullopt;
  // Sizes overflow the narrow types, or are rounded in them.
  if (size_of(result) < sizeof(int32_t)) return std::nullopt;
  const bool are_sizes = a.is_size && b.is_size;
  const Dim left = a.numerator * b.denominator;
  const Dim right = b.numerator * a.denominator;
  const Dim common = a.denominator * b.denominator;
  switch (operation) {
    case ScalarOp::cast: return is_float(result) ? a : cut_toward_zero(a);
    case ScalarOp::neg: return negated(a);
    case ScalarOp::floor: return rounded_down(a);
    case ScalarOp::ceil: return rounded_up(a);
    case ScalarOp::add: return fraction(left + right, common, are_sizes);
    case ScalarOp::sub: return fraction(left - right, common, false);
    case ScalarOp::mul: return fraction(a.numerator * b.numerator, common, are_sizes);
    case ScalarOp::div: {
      const std::optional<Number> quotient = fraction(left, right, are_sizes);
      return quotient && !is_float(result) ? cut_toward_zero(*quotient) : quotient;
    }
    default: return are_whole ? apply_to_whole(operation, operands) : std::nullopt;
  }
}

bool computes(ScalarOp op) {
  return op == ScalarOp::add || op == ScalarOp::sub || op == ScalarOp::mul || op == ScalarOp::div;
}

bool is_shape_sized(const TensorType& type) {
  return is_static(type.dims) && provably_less_equal(element_count(type.dims), longest_shape_tensor);
}

/// `root` and all that it is computed from, producers first. The search stops at data.
std::set<ValueId> sources_of(const Graph& graph, ValueId root) {
  std::set<ValueId> sources;
  for (ValueIds open = {root}; !open.empty();) {
    const ValueId value = open.back();
    open.pop_back();
    const Node* node = graph.producer(value);
    if (!sources.insert(value).second || node == nullptr || !is_shape_sized(graph.type(value))) continue;
    open.insert(open.end(), node->inputs.begin(), node->inputs.end());
  }
  return sources;
}

class Evaluator {
 public:
  Evaluator(const Graph& graph, Arithmetic arithmetic) : graph_(graph), arithmetic_(arithmetic) {}

  std::optional<Numbers> evaluate_from_sources(ValueId root) {
    for (const ValueId value : sources_of(graph_, root)) {
      if (!is_shape_sized(graph_.type(value))) return std::nullopt;
      std::optional<Numbers> numbers = evaluate_value(value);
      if (!numbers) return std::nullopt;
      known_[value] = *std::move(numbers);
    }
    return known_[root];
  }

 private:
  std::optional<Numbers> evaluate_value(ValueId value) {
    if (const Tensor* constant = graph_.constant(value)) return from_constant(*constant, arithmetic_);
    const Node* node = graph_.producer(value);
    if (node == nullptr) return std::nullopt;
    const Primitive& op = node->op;
    if (const auto* dims = op.as<op::DimValue>()) {
      Numbers numbers;
      for (const Dim& dim : dims->values) numbers.push_back({dim, 1, !provably_less_equal(dim, -1)});
      return numbers;
    }
    if (const auto* map = op.as<op::Map>()) return apply_map(*map, node->inputs, graph_.type(value));
    if (const auto* reduce = op.as<op::Reduce>())
      return apply_reduce(*reduce, node->inputs[0], graph_.type(value));
    if (op.as<op::Gather>() != nullptr) return apply_gather(*node);
    const bool only_moves = op.as<op::Reshape>() != nullptr || op.as<op::Concat>() != nullptr ||
                            op.as<op::Slice>() != nullptr || op.as<op::Transpose>() != nullptr ||
                            op.as<op::Broadcast>() != nullptr;
    return only_moves ? move_elements(op, node->inputs) : std::nullopt;
  }

  /// Runs the primitive's CPU reference on the positions of the elements, to learn where each one goes.
  std::optional<Numbers> move_elements(const Primitive& op, const ValueIds& inputs,
                                       const Tensors& more = {}) {
    Numbers all;
    Tensors tensors;
    for (const ValueId input : inputs) {
      const Ints positions = axis_range(std::ssize(all), std::ssize(all) + std::ssize(known_[input]));
      Result<Tensor> tensor = Tensor::from_values(to_shape(graph_.type(input).dims), positions);
      if (!tensor) return std::nullopt;
      tensors.push_back(*std::move(tensor));
      all.insert(all.end(), known_[input].begin(), known_[input].end());
    }
    tensors.insert(tensors.end(), more.begin(), more.end());
    const Result<Tensors> moved = evaluate(op, tensors);
    return moved ? std::optional(permuted(all, to_ints(moved->front()))) : std::nullopt;
  }

  std::optional<Numbers> apply_gather(const Node& node) {
    Dims indices;
    for (const Number& index : known_[node.inputs[1]]) indices.push_back(index.numerator);
    if (!is_static(indices)) return std::nullopt;
    const Result<Tensor> tensor =
        Tensor::from_values(to_shape(graph_.type(node.inputs[1]).dims), to_shape(indices));
    return tensor ? move_elements(node.op, {node.inputs[0]}, {*tensor}) : std::nullopt;
  }

  std::optional<Numbers> apply_map(const op::Map& map, const ValueIds& inputs, const TensorType& result) {
    std::vector<Numbers> operands(element_count(result.dims).value());
    for (const ValueId input : inputs) {
      const std::optional<Numbers> spread = move_elements(op::Broadcast{result.dims}, {input});
      if (!spread) return std::nullopt;
      for (size_t i = 0; i < operands.size(); ++i) operands[i].push_back((*spread)[i]);
    }
    Numbers numbers;
    for (const Numbers& each : operands) {
      const std::optional<Number> number = apply_scalar(map.operation, result.dtype, each);
      if (!number) return std::nullopt;
      numbers.push_back(arithmetic_ == Arithmetic::float32 && result.dtype == f32 && computes(map.operation)
                            ? rounded_to_float(*number)
                            : *number);
    }
    return numbers;
  }

  /// Only to a single element, as shapes are vectors.
  std::optional<Numbers> apply_reduce(const op::Reduce& reduce, ValueId input, const TensorType& result) {
    using Kind = op::Reduce::Kind;
    if (element_count(result.dims) != 1 || reduce.kind == Kind::mean || known_[input].empty())
      return std::nullopt;
    const ScalarOp operation = reduce.kind == Kind::sum       ? ScalarOp::add
                               : reduce.kind == Kind::product ? ScalarOp::mul
                               : reduce.kind == Kind::max     ? ScalarOp::max
                                                              : ScalarOp::min;
    std::optional<Number> total = known_[input][0];
    for (size_t i = 1; total && i < known_[input].size(); ++i) {
      total = apply_scalar(operation, result.dtype, {*total, known_[input][i]});
    }
    return total ? std::optional(Numbers{*total}) : std::nullopt;
  }

  const Graph& graph_;
  Arithmetic arithmetic_;
  std::map<ValueId, Numbers> known_;
};

std::optional<Dims> whole_numbers(const Value& value, Arithmetic arithmetic) {
  if (!value.valid()) return std::nullopt;
  if (element_count(value.dims()) == 0) return Dims();
  const std::optional<Tensor> constant = value.constant();
  const std::optional<Numbers> numbers = constant ? from_constant(*constant, arithmetic)
                                                  : Evaluator(BuilderState::of(value)->graph, arithmetic)
                                                        .evaluate_from_sources(BuilderState::id(value));
  if (!numbers) return std::nullopt;
  Dims dims;
  for (const Number& number : *numbers) {
    if (!number.is_whole()) return std::nullopt;
    dims.push_back(number.numerator);
  }
  return dims;
}

}  // namespace

std::optional<Dims> known_dims(const Value& value) { return whole_numbers(value, Arithmetic::float32); }
std::optional<Dims> intended_dims(const Value& value) { return whole_numbers(value, Arithmetic::ideal); }

Words deciding_inputs(const Value& value) {
  if (!value.valid()) return {};
  const Graph& graph = BuilderState::of(value)->graph;
  const std::set<ValueId> sources = sources_of(graph, BuilderState::id(value));
  for (const ValueId source : sources) {
    const TensorType& type = graph.type(source);
    const bool is_input = graph.constant(source) == nullptr && graph.producer(source) == nullptr;
    // An input that is used as it is may leave its length open.
    const bool is_data = is_input ? type.dims.size() > 1 || (sources.size() > 1 && !is_shape_sized(type))
                                  : graph.constant(source) == nullptr && !is_shape_sized(type);
    if (is_data) return {};
  }
  Words names;
  for (const NamedValue& input : graph.inputs()) {
    if (sources.contains(input.id)) names.push_back(input.name);
  }
  return names;
}

bool is_computed_from_data(const Value& value) {
  return value.valid() && !value.constant() && !known_dims(value) && deciding_inputs(value).empty();
}

}  // namespace vkc::onnx

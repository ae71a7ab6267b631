#include "map/map.h"

#include <cmath>

#include "common/reference.h"
#include "common/shape_rules.h"

namespace vkc::op {
namespace {

using enum ScalarOp;

constexpr bool among(ScalarOp op, ScalarOp first, ScalarOp last) { return op >= first && op <= last; }

size_t operand_count(ScalarOp op) { return op == select ? 3 : op < add || op == bit_not ? 1 : 2; }

/// What `op` takes, if that is not `dtype`.
const char* unmet_need(ScalarOp op, DType dtype) {
  if (among(op, floor, is_inf) && !is_float(dtype)) return "floats";
  if ((op <= sign || among(op, add, prelu)) && dtype == boolean) return "numbers";
  if (among(op, bit_not, bit_xor) && is_float(dtype)) return "integers or booleans";
  if (among(op, shift_left, shift_right) && !is_integer(dtype)) return "integers";
  return nullptr;
}

DType result_type(const Map& map, DType operand) {
  if (among(map.operation, is_nan, is_inf) || among(map.operation, equal, less_equal)) return boolean;
  return among(map.operation, cast, bit_cast) ? map.target : operand;
}

double on_floats(ScalarOp op, double a, double b) {
  switch (op) {
    case neg: return -a;
    case abs: return std::abs(a);
    case sign: return a > 0 ? 1 : a < 0 ? -1 : a;
    case floor: return std::floor(a);
    case ceil: return std::ceil(a);
    case round: return std::nearbyint(a);
    case sqrt: return std::sqrt(a);
    case exp: return std::exp(a);
    case log: return std::log(a);
    case sin: return std::sin(a);
    case cos: return std::cos(a);
    case tan: return std::tan(a);
    case asin: return std::asin(a);
    case acos: return std::acos(a);
    case atan: return std::atan(a);
    case sinh: return std::sinh(a);
    case cosh: return std::cosh(a);
    case tanh: return std::tanh(a);
    case asinh: return std::asinh(a);
    case acosh: return std::acosh(a);
    case atanh: return std::atanh(a);
    case erf: return std::erf(a);
    case sigmoid: return 1 / (1 + std::exp(-a));
    case softplus: return max_keeping_nan(a, 0) + std::log1p(std::exp(-std::abs(a)));
    case is_nan: return std::isnan(a);
    case is_inf: return std::isinf(a);
    case add: return a + b;
    case sub: return a - b;
    case mul: return a * b;
    case div: return a / b;
    case mod: {
      const double rest = std::fmod(a, b);
      return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }
    case fmod: return std::fmod(a, b);
    case pow: return std::pow(a, b);
    case min: return min_keeping_nan(a, b);
    case max: return max_keeping_nan(a, b);
    case prelu: return a < 0 ? a * b : a;
    case equal: return a == b;
    case less: return a < b;
    case less_equal: return a <= b;
    default: return NAN;
  }
}

int64_t integer_power(DType dtype, int64_t base, int64_t exponent) {
  if (integer_less(dtype, exponent, 0) && base != 1 && base != -1) return 0;
  int64_t result = 1;
  for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result = wrapping_multiply(result, base);
    base = wrapping_multiply(base, base);
  }
  return result;
}

int64_t on_integers(ScalarOp op, DType dtype, int64_t a, int64_t b) {
  const auto negative = [&](int64_t value) { return integer_less(dtype, value, 0); };
  const auto minus = [](int64_t x, int64_t y) { return wrapping_add(x, wrapping_multiply(y, -1)); };
  const auto remainder = [&] {
    return b == 0 ? 0 : minus(a, wrapping_multiply(integer_divide(dtype, a, b), b));
  };
  const auto bits = static_cast<std::uint64_t>(a);
  const bool shifts_all_out = b < 0 || b >= 64;
  switch (op) {
    case neg: return minus(0, a);
    case abs: return negative(a) ? minus(0, a) : a;
    case sign: return negative(a) ? -1 : a != 0;
    case add: return wrapping_add(a, b);
    case sub: return minus(a, b);
    case mul: return wrapping_multiply(a, b);
    case div: return integer_divide(dtype, a, b);
    case mod: return remainder() != 0 && negative(a) != negative(b) ? remainder() + b : remainder();
    case fmod: return remainder();
    case pow: return integer_power(dtype, a, b);
    case min: return integer_less(dtype, a, b) ? a : b;
    case max: return integer_less(dtype, a, b) ? b : a;
    case prelu: return negative(a) ? wrapping_multiply(a, b) : a;
    case equal: return a == b;
    case less: return integer_less(dtype, a, b);
    case less_equal: return !integer_less(dtype, b, a);
    case bit_not: return dtype == boolean ? a ^ 1 : ~a;
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case shift_left: return shifts_all_out ? 0 : static_cast<int64_t>(bits << b);
    case shift_right:
      if (negative(a)) return shifts_all_out ? -1 : a >> b;
      return shifts_all_out ? 0 : static_cast<int64_t>(bits >> b);
    default: return 0;
  }
}

Tensor selected(const Tensor& condition, const Tensor& if_true, Tensor if_false) {
  const size_t width = size_of(if_true.dtype());
  const std::span<std::byte> result = if_false.mutable_bytes();
  for (size_t i = 0; i < result.size(); ++i) {
    if (condition.bytes()[i / width] != std::byte{0}) result[i] = if_true.bytes()[i];
  }
  return if_false;
}

}  // namespace

Result<Types> Map::infer(TypeSpan inputs) const {
  VKC_TRY(check_input_count(inputs, operand_count(operation)));
  const bool has_condition = operation == select;
  if (has_condition && inputs[0].dtype != boolean) {
    return invalid("expected a bool condition, found {}", to_string(inputs[0]));
  }
  VKC_TRY(check_same_dtype(inputs.subspan(has_condition ? 1 : 0)));
  const TensorType& operand = inputs.back();
  if (const char* need = unmet_need(operation, operand.dtype)) {
    return invalid("{} takes {}, found {}; cast it first", name_of(operation), need, to_string(operand));
  }
  if (operation == bit_cast && size_of(target) != size_of(operand.dtype)) {
    return invalid("bit_cast needs types of one size, found {} and {}", name_of(operand.dtype),
                   name_of(target));
  }
  VKC_ASSIGN(Dims dims, broadcast_dims(inputs));
  return Types{{result_type(*this, operand.dtype), std::move(dims)}};
}

Result<Tensors> Map::reference(TensorSpan inputs, TypeSpan outputs) const {
  const Shape shape = to_shape(outputs[0].dims);
  if (operation == cast || (operation == bit_cast && target == boolean)) {
    return one_output(cast_tensor(inputs[0], target));
  }
  if (operation == bit_cast) return one_output(Tensor::from_bytes(target, shape, inputs[0].bytes()));

  Tensors operands;
  for (const Tensor& input : inputs) {
    VKC_ASSIGN(operands.emplace_back(), broadcast_to(input, shape));
  }
  if (operation == select) return Tensors{selected(operands[0], operands[1], operands[2])};

  // An operation of one operand ignores the second.
  const auto combine = [&](auto a, const auto& b, const auto& function) {
    for (size_t i = 0; i < a.size(); ++i) a[i] = function(a[i], b[i]);
    return one_output(outputs[0], a);
  };
  const DType dtype = inputs[0].dtype();
  if (is_float(dtype)) {
    return combine(to_doubles(operands.front()), to_doubles(operands.back()),
                   [&](double a, double b) { return on_floats(operation, a, b); });
  }
  return combine(to_ints(operands.front()), to_ints(operands.back()),
                 [&](int64_t a, int64_t b) { return on_integers(operation, dtype, a, b); });
}

}  // namespace vkc::op

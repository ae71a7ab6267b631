#include "builder/arguments.h"
#include "map/map.h"

namespace vkc {
namespace {

Value unary(ScalarOp operation, const Value& x) { return apply(op::Map{operation}, {x}); }

Status check_same_type(const Value& a, const Value& b) {
  if (a.dtype() == b.dtype()) return {};
  return invalid("expected operands of one type, found {} {} and {} {}; cast one of them", name_of(a.dtype()),
                 to_string(a.dims()), name_of(b.dtype()), to_string(b.dims()));
}

/// The last two operands share a type; any before them is a condition.
Value broadcasting(ScalarOp operation, std::vector<Value> operands) {
  const Value& near = operands.back();
  const std::string_view call = name_of(operation);
  if (const Status same = check_same_type(operands.end()[-2], near); !same) return refuse(near, call, same);
  Dims dims;
  for (const Value& operand : operands) {
    VKC_ASSIGN_OR_REFUSE(near, call, dims, broadcast_shapes(dims, operand.dims()));
  }
  for (Value& operand : operands) operand = with_rank(operand, std::ssize(dims));
  return vkc::apply(op::Map{operation}, operands);
}

Value typed_operand(const Operand& a, const Operand& b) {
  return a.value().value_or(b.value().value_or(Value()));
}

Value binary(ScalarOp operation, const Operand& a, const Operand& b) {
  const Value typed = typed_operand(a, b);
  return broadcasting(operation, {value_of(a, typed, typed.dtype(), name_of(operation)),
                                  value_of(b, typed, typed.dtype(), name_of(operation))});
}

}  // namespace

Value cast(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : apply(op::Map{ScalarOp::cast, dtype}, {x});
}

Value bit_cast(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : apply(op::Map{ScalarOp::bit_cast, dtype}, {x});
}

Value operator-(const Value& x) { return unary(ScalarOp::neg, x); }
Value operator~(const Value& x) { return unary(ScalarOp::bit_not, x); }
Value abs(const Value& x) { return unary(ScalarOp::abs, x); }
Value sign(const Value& x) { return unary(ScalarOp::sign, x); }
Value floor(const Value& x) { return unary(ScalarOp::floor, x); }
Value ceil(const Value& x) { return unary(ScalarOp::ceil, x); }
Value round(const Value& x) { return unary(ScalarOp::round, x); }
Value sqrt(const Value& x) { return unary(ScalarOp::sqrt, x); }
Value exp(const Value& x) { return unary(ScalarOp::exp, x); }
Value log(const Value& x) { return unary(ScalarOp::log, x); }
Value erf(const Value& x) { return unary(ScalarOp::erf, x); }
Value sin(const Value& x) { return unary(ScalarOp::sin, x); }
Value cos(const Value& x) { return unary(ScalarOp::cos, x); }
Value tan(const Value& x) { return unary(ScalarOp::tan, x); }
Value asin(const Value& x) { return unary(ScalarOp::asin, x); }
Value acos(const Value& x) { return unary(ScalarOp::acos, x); }
Value atan(const Value& x) { return unary(ScalarOp::atan, x); }
Value sinh(const Value& x) { return unary(ScalarOp::sinh, x); }
Value cosh(const Value& x) { return unary(ScalarOp::cosh, x); }
Value tanh(const Value& x) { return unary(ScalarOp::tanh, x); }
Value asinh(const Value& x) { return unary(ScalarOp::asinh, x); }
Value acosh(const Value& x) { return unary(ScalarOp::acosh, x); }
Value atanh(const Value& x) { return unary(ScalarOp::atanh, x); }
Value sigmoid(const Value& x) { return unary(ScalarOp::sigmoid, x); }
Value softplus(const Value& x) { return unary(ScalarOp::softplus, x); }
Value is_nan(const Value& x) { return unary(ScalarOp::is_nan, x); }
Value is_inf(const Value& x) { return unary(ScalarOp::is_inf, x); }

Value operator+(const Operand& a, const Operand& b) { return binary(ScalarOp::add, a, b); }
Value operator-(const Operand& a, const Operand& b) { return binary(ScalarOp::sub, a, b); }
Value operator*(const Operand& a, const Operand& b) { return binary(ScalarOp::mul, a, b); }
Value operator/(const Operand& a, const Operand& b) { return binary(ScalarOp::div, a, b); }
Value mod(const Operand& a, const Operand& b) { return binary(ScalarOp::mod, a, b); }
Value fmod(const Operand& a, const Operand& b) { return binary(ScalarOp::fmod, a, b); }
Value minimum(const Operand& a, const Operand& b) { return binary(ScalarOp::min, a, b); }
Value maximum(const Operand& a, const Operand& b) { return binary(ScalarOp::max, a, b); }
Value equal(const Operand& a, const Operand& b) { return binary(ScalarOp::equal, a, b); }
Value less(const Operand& a, const Operand& b) { return binary(ScalarOp::less, a, b); }
Value less_equal(const Operand& a, const Operand& b) { return binary(ScalarOp::less_equal, a, b); }
Value operator&(const Operand& a, const Operand& b) { return binary(ScalarOp::bit_and, a, b); }
Value operator|(const Operand& a, const Operand& b) { return binary(ScalarOp::bit_or, a, b); }
Value operator^(const Operand& a, const Operand& b) { return binary(ScalarOp::bit_xor, a, b); }
Value left_shift(const Operand& a, const Operand& b) { return binary(ScalarOp::shift_left, a, b); }
Value right_shift(const Operand& a, const Operand& b) { return binary(ScalarOp::shift_right, a, b); }
Value prelu(const Value& x, const Operand& slope) { return binary(ScalarOp::prelu, x, slope); }

Value not_equal(const Operand& a, const Operand& b) {
  const NamedCall call(typed_operand(a, b), "not_equal");
  return ~equal(a, b);
}
Value greater(const Operand& a, const Operand& b) {
  const NamedCall call(typed_operand(a, b), "greater");
  return less(b, a);
}
Value greater_equal(const Operand& a, const Operand& b) {
  const NamedCall call(typed_operand(a, b), "greater_equal");
  return less_equal(b, a);
}
Value clip(const Value& x, const Operand& low, const Operand& high) {
  const NamedCall call(x, "clip");
  return minimum(maximum(x, low), high);
}

Value where(const Value& condition, const Operand& a, const Operand& b) {
  const DType dtype = typed_operand(a, b).dtype();
  return broadcasting(ScalarOp::select, {condition, value_of(a, condition, dtype, "where"),
                                         value_of(b, condition, dtype, "where")});
}

Value pow(const Operand& a, const Operand& b) {
  if (!a.value() || !b.value() || a.value()->dtype() == b.value()->dtype())
    return binary(ScalarOp::pow, a, b);
  const Value& base = *a.value();
  const Value& exponent = *b.value();
  const DType dtype = base.dtype();
  if (is_float(dtype))
    return cast(binary(ScalarOp::pow, widened(base), cast(exponent, widened(base).dtype())), dtype);
  Value whole = binary(ScalarOp::pow, base, cast(exponent, dtype));
  if (!is_float(exponent.dtype())) return whole;
  // A float power that falls just short of a whole number would be cut to the one below.
  return where(equal(floor(exponent), exponent), whole,
               cast(binary(ScalarOp::pow, cast(base, f64), cast(exponent, f64)), dtype));
}

}  // namespace vkc

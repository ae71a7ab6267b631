// Functions of single elements. Their operands broadcast.
#pragma once

#include "vkc/builder.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A value, or a number that takes the type of the other operand.
class Operand {
 public:
  Operand(Value value) : value_(std::move(value)) {}
  Operand(double number) : number_(number) {}

  const std::optional<Value>& value() const { return value_; }
  double number() const { return number_; }

 private:
  std::optional<Value> value_;
  double number_ = 0;
};

/// Floats are cut toward zero to make integers, and anything but zero is true.
Value cast(const Value& x, DType dtype);
/// The same bits as another type of the same size.
Value bit_cast(const Value& x, DType dtype);

Value operator-(const Value& x);
Value operator+(const Operand& a, const Operand& b);
Value operator-(const Operand& a, const Operand& b);
Value operator*(const Operand& a, const Operand& b);
/// Integer division cuts toward zero.
Value operator/(const Operand& a, const Operand& b);
/// These point the variable at a new value.
inline Value& operator+=(Value& a, const Operand& b) { return a = a + b; }
inline Value& operator-=(Value& a, const Operand& b) { return a = a - b; }
inline Value& operator*=(Value& a, const Operand& b) { return a = a * b; }
inline Value& operator/=(Value& a, const Operand& b) { return a = a / b; }
/// The remainder with the sign of `b`.
Value mod(const Operand& a, const Operand& b);
/// The remainder with the sign of `a`.
Value fmod(const Operand& a, const Operand& b);
/// `b` may be of another type; the result has that of `a`.
Value pow(const Operand& a, const Operand& b);
Value minimum(const Operand& a, const Operand& b);
Value maximum(const Operand& a, const Operand& b);
Value clip(const Value& x, const Operand& low, const Operand& high);

Value abs(const Value& x);
Value sign(const Value& x);
Value floor(const Value& x);
Value ceil(const Value& x);
/// Halves go to the even neighbour.
Value round(const Value& x);
Value sqrt(const Value& x);
Value exp(const Value& x);
Value log(const Value& x);
Value erf(const Value& x);
Value sin(const Value& x);
Value cos(const Value& x);
Value tan(const Value& x);
Value asin(const Value& x);
Value acos(const Value& x);
Value atan(const Value& x);
Value sinh(const Value& x);
Value cosh(const Value& x);
Value tanh(const Value& x);
Value asinh(const Value& x);
Value acosh(const Value& x);
Value atanh(const Value& x);

Value is_nan(const Value& x);
Value is_inf(const Value& x);
Value equal(const Operand& a, const Operand& b);
Value less(const Operand& a, const Operand& b);
Value less_equal(const Operand& a, const Operand& b);
Value greater(const Operand& a, const Operand& b);
Value greater_equal(const Operand& a, const Operand& b);
Value not_equal(const Operand& a, const Operand& b);
inline Value operator<(const Operand& a, const Operand& b) { return less(a, b); }
inline Value operator<=(const Operand& a, const Operand& b) { return less_equal(a, b); }
inline Value operator>(const Operand& a, const Operand& b) { return greater(a, b); }
inline Value operator>=(const Operand& a, const Operand& b) { return greater_equal(a, b); }
/// `a` where the condition holds and `b` elsewhere. Two numbers give float32.
Value where(const Value& condition, const Operand& a, const Operand& b);

/// Bitwise on integers, and logical on booleans.
Value operator~(const Value& x);
Value operator&(const Operand& a, const Operand& b);
Value operator|(const Operand& a, const Operand& b);
Value operator^(const Operand& a, const Operand& b);
Value left_shift(const Operand& a, const Operand& b);
Value right_shift(const Operand& a, const Operand& b);

}  // namespace vkc
#pragma GCC visibility pop

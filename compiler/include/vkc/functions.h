// Functions on the values of a Builder. They follow NumPy: shapes broadcast, and a negative axis counts
// from the end. Types are never promoted; use cast().
#pragma once

#include "vkc/builder.h"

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

using Axes = std::vector<std::int64_t>;

Value operator+(const Operand& a, const Operand& b);
Value operator-(const Operand& a, const Operand& b);
Value operator*(const Operand& a, const Operand& b);
Value operator/(const Operand& a, const Operand& b);
Value cast(const Value& x, DType dtype);

Value reshape(const Value& x, Dims dims);
Value transpose(const Value& x, const Axes& order);
/// Reverses the order of the elements along `axis`.
Value flip(const Value& x, std::int64_t axis);

struct ArgOptions {
  bool keep_axis = false;
  bool last_of_ties = false;
  DType index_type = i32;
};
Value argmax(const Value& x, std::int64_t axis, const ArgOptions& options = {});
Value argmin(const Value& x, std::int64_t axis, const ArgOptions& options = {});

/// Bilinear with half-pixel centres, to `sizes` along `axes`.
Value resize(const Value& x, const Axes& axes, const Dims& sizes);

}  // namespace vkc

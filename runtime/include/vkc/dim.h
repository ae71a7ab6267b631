#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vkc/tensor.h"

#pragma GCC visibility push(default)
namespace vkc {

/// A dimension: a number, or an expression in symbols that get their values when inputs are bound.
/// Symbols stand for sizes, so they are never negative.
class Dim {
 public:
  Dim(std::int64_t value = 0) : constant_(value) {}
  static Dim symbol(std::string name);

  bool is_static() const { return terms_ == nullptr; }
  /// Needs is_static().
  std::int64_t value() const { return constant_; }
  /// For example "2*height + 1".
  std::string to_string() const;

  friend Dim operator+(const Dim& a, const Dim& b);
  friend Dim operator-(const Dim& a, const Dim& b);
  friend Dim operator*(const Dim& a, const Dim& b);
  /// True when the two are provably equal.
  friend bool operator==(const Dim& a, const Dim& b);

 private:
  friend struct DimAlgebra;
  struct Terms;

  std::int64_t constant_;
  std::shared_ptr<const Terms> terms_;
};

Dim floor_div(const Dim& a, const Dim& b);
Dim ceil_div(const Dim& a, const Dim& b);
Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);

using Dims = std::vector<Dim>;

struct TensorType {
  DType dtype = f32;
  Dims dims;

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

/// An input or output of a model.
struct TensorInfo {
  std::string name;
  TensorType type;
  /// An input that has one need not be set.
  std::optional<Tensor> default_value = {};
  /// Whether it is handed over as pixels; see vkc/image.h.
  bool is_image = false;
};

}  // namespace vkc
#pragma GCC visibility pop

// A primitive lists its fields once, in `void fields(Fields&)`. That list drives the blob, printing,
// equality and the binding of symbolic dimensions, all through the neutral form here.
#pragma once

#include <array>
#include <span>
#include <string>
#include <variant>

#include "core/shapes.h"

namespace vkc {

using Floats = std::vector<double>;
using Words = std::vector<std::string>;

/// A scalar field is a list of one.
struct Attribute {
  std::string name;
  std::variant<Ints, Floats, Dims, Words> values;

  friend bool operator==(const Attribute&, const Attribute&) = default;
};
using Attributes = std::vector<Attribute>;

/// Copies fields to attributes, or attributes to fields. A field without an attribute keeps its default,
/// which lets a primitive gain fields while older blobs still open.
class Fields {
 public:
  Fields() = default;
  explicit Fields(Attributes source) : attributes_(std::move(source)), loading_(true) {}

  void operator()(std::string_view name, Ints& field);
  void operator()(std::string_view name, Floats& field);
  void operator()(std::string_view name, Dims& field);
  void operator()(std::string_view name, int64_t& field);
  void operator()(std::string_view name, double& field);
  void operator()(std::string_view name, Dim& field);
  void operator()(std::string_view name, bool& field);
  void operator()(std::string_view name, DType& field);

  /// Enumerators are stored by name, so an enum may be reordered.
  template <class Enum>
  void operator()(std::string_view name, Enum& field, std::span<const std::string_view> names) {
    field = static_cast<Enum>(choice(name, static_cast<size_t>(field), names));
  }

  /// The attributes copied from the fields.
  Attributes take() { return std::move(attributes_); }
  /// After loading: whether every attribute was known and well formed.
  Status finish() const;

 private:
  template <class List>
  void list(std::string_view name, List& field);
  template <class T>
  void scalar(std::string_view name, T& field);
  size_t choice(std::string_view name, size_t current, std::span<const std::string_view> names);

  Attributes attributes_;
  bool loading_ = false;
  Status status_;
};

/// "strides=[2, 2] groups=1".
std::string to_string(const Attributes& attributes);

}  // namespace vkc

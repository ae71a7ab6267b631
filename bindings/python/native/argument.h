// Python's objects as vkc's types, and back.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "vkc/functions.h"
#include "vkc/heads.h"

namespace vkc::python {

namespace nb = nanobind;

/// Python sees these as vkc.Error and vkc.UnsupportedError.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct Unsupported : Failure {
  using Failure::Failure;
};

void check(const Status& status);

template <class T>
T unwrap(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

/// An object that was passed under a name, which is there for errors.
class Argument {
 public:
  /// `scope` makes values of the arrays and numbers in a call of the builder; see _graph.py.
  Argument(nb::handle object, std::string name, nb::handle scope = {})
      : object_(nb::borrow(object)), name_(std::move(name)), scope_(scope) {}

  /// A vector may be given as its only element, and an optional as None.
  template <class T>
  T as() const {
    return as(static_cast<T*>(nullptr));
  }

  Argument field(const char* name) const { return {object_.attr(name), name_ + "." + name, scope_}; }

 private:
  template <class T>
  std::vector<T> as(std::vector<T>* /*tag*/) const {
    std::vector<T> list;
    for (const Argument& item : items()) list.push_back(item.as<T>());
    return list;
  }
  template <class T>
  std::optional<T> as(std::optional<T>* /*tag*/) const {
    return object_.is_none() ? std::nullopt : std::optional<T>(as<T>());
  }

  std::vector<Argument> items() const;
  [[noreturn]] void reject(const std::string& expected, PyObject* error_type = PyExc_TypeError) const;
  template <class Enum>
  Enum one_of(std::initializer_list<std::pair<std::string_view, Enum>> choices) const;

  nb::object object_;
  std::string name_;
  nb::handle scope_;
};

// clang-format off
template <> bool Argument::as() const;
template <> std::int64_t Argument::as() const;
template <> double Argument::as() const;
template <> std::string Argument::as() const;
template <> std::filesystem::path Argument::as() const;
template <> Dim Argument::as() const;
template <> DType Argument::as() const;
template <> Tensor Argument::as() const;
template <> Model Argument::as() const;
template <> Builder Argument::as() const;
template <> Value Argument::as() const;
template <> Operand Argument::as() const;
template <> Index Argument::as() const;
template <> Colour Argument::as() const;
template <> InputSize Argument::as() const;
template <> ImageMapping Argument::as() const;
template <> Candidates Argument::as() const;
template <> decltype(ImageToTensorOptions::crop) Argument::as() const;
template <> Anchor Argument::as() const;
template <> BlockOrder Argument::as() const;
template <> BoxFormat Argument::as() const;
template <> ColourChannels Argument::as() const;
template <> Fit Argument::as() const;
template <> Interpolation Argument::as() const;
template <> NearestRounding Argument::as() const;
template <> PadMode Argument::as() const;
template <> PixelFormat Argument::as() const;
template <> Precision Argument::as() const;
template <> ResizeCoordinates Argument::as() const;
template <> SamplePadding Argument::as() const;
template <> ScatterMode Argument::as() const;
template <> TensorLayout Argument::as() const;
// clang-format on

/// Bytes that are not UTF-8 survive the way there and back, as in a file name.
nb::object to_python(std::string_view text);
/// An int, unless it is symbolic.
nb::object to_python(const Dim& dim);
/// A new NumPy array.
nb::object to_python(const Tensor& tensor);
nb::object to_python(const Value& value);

template <class T>
nb::object to_python(const std::vector<T>& items) {
  nb::list list;
  for (const T& item : items) list.append(to_python(item));
  return list;
}

template <class T>
nb::object to_python(const std::optional<T>& item) {
  return item ? to_python(*item) : nb::none();
}

}  // namespace vkc::python

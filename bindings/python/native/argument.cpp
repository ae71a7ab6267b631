#include "argument.h"

#include <algorithm>

#include "core/errors.h"
#include "core/text.h"

namespace vkc::python {
namespace {

nb::object numpy(const char* function) { return nb::module_::import_("numpy").attr(function); }

nb::object owned(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

std::string string_of(const nb::object& bytes) {
  return {PyBytes_AsString(bytes.ptr()), static_cast<size_t>(PyBytes_Size(bytes.ptr()))};
}

/// The memory of a NumPy array in C's order, which lasts as long as the array.
std::span<std::byte> bytes_of(const nb::object& array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_SIMPLE) != 0) throw nb::python_error();
  const std::span bytes(static_cast<std::byte*>(buffer.buf), buffer.len);
  PyBuffer_Release(&buffer);
  return bytes;
}

}  // namespace

void check(const Status& status) {
  if (status.code() == StatusCode::unsupported) throw Unsupported(status.message());
  if (!status) throw Failure(status.message());
}

void Argument::reject(const std::string& expected, PyObject* error_type) const {
  PyErr_Format(error_type, "%s: expected %s, found %.100R", name_.c_str(), expected.c_str(), object_.ptr());
  throw nb::python_error();
}

std::vector<Argument> Argument::items() const {
  const bool is_sequence = PySequence_Check(object_.ptr()) != 0 && PySequence_Size(object_.ptr()) >= 0;
  PyErr_Clear();  // An array without axes has no size.
  if (!is_sequence || nb::isinstance<nb::str>(object_)) return {*this};
  std::vector<Argument> list;
  for (const nb::handle item : object_) list.emplace_back(item, name_, scope_);
  return list;
}

template <class Enum>
Enum Argument::one_of(std::initializer_list<std::pair<std::string_view, Enum>> choices) const {
  std::vector<std::string> names;
  for (const auto& [name, choice] : choices) {
    if (nb::isinstance<nb::str>(object_) && as<std::string>() == name) return choice;
    names.push_back(in_quotes(name));
  }
  reject(join(names, " or "), PyExc_ValueError);
}

template <>
bool Argument::as() const {
  return static_cast<bool>(nb::bool_(object_));
}

template <>
std::int64_t Argument::as() const {
  if (PyIndex_Check(object_.ptr()) == 0) reject("an integer");
  const std::int64_t integer = PyLong_AsLongLong(object_.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return integer;
}

template <>
double Argument::as() const {
  double number = 0;
  if (!nb::try_cast(object_, number)) reject("a number");
  return number;
}

template <>
std::string Argument::as() const {
  if (!nb::isinstance<nb::str>(object_)) reject("a string");
  return string_of(owned(PyUnicode_AsEncodedString(object_.ptr(), "utf-8", "surrogateescape")));
}

template <>
std::filesystem::path Argument::as() const {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(object_.ptr(), &bytes) == 0) throw nb::python_error();
  return string_of(nb::steal(bytes));
}

template <>
Dim Argument::as() const {
  if (nb::isinstance<Dim>(object_)) return nb::cast<Dim>(object_);
  if (nb::isinstance<nb::str>(object_)) return Dim::symbol(as<std::string>());
  if (PyIndex_Check(object_.ptr()) == 0) reject("a size: an integer, a Dim or the name of one");
  return as<std::int64_t>();
}

template <>
DType Argument::as() const {
  const auto name = Argument(numpy("dtype")(object_), name_).field("name").as<std::string>();
  for (const DType dtype : {f32, f16, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean}) {
    if (name_of(dtype) == name && !object_.is_none()) return dtype;
  }
  reject("elements that are floats, integers or booleans");
}

template <>
Tensor Argument::as() const {
  const Argument given(numpy("asarray")(object_), name_);
  const auto dtype = given.field("dtype").as<DType>();
  // Naming the type again gives this machine's byte order.
  const nb::object dense = numpy("asarray")(given.object_, to_python(name_of(dtype)), "C");
  return unwrap(Tensor::from_bytes(dtype, given.field("shape").as<Shape>(), bytes_of(dense)));
}

template <>
Model Argument::as() const {
  const nb::object handle = nb::getattr(object_, "_handle", nb::none());
  if (!nb::isinstance<Model>(handle)) reject("a Model");
  return nb::cast<Model>(handle);
}

template <>
Builder Argument::as() const {
  const nb::object handle = nb::getattr(object_, "_handle", nb::none());
  if (!nb::isinstance<Builder>(handle)) reject("a Builder");
  return nb::cast<Builder>(handle);
}

template <>
Value Argument::as() const {
  return nb::cast<Value>(scope_.attr("value")(object_, to_python(name_)));
}

template <>
Operand Argument::as() const {
  const nb::object operand = scope_.attr("operand")(object_, to_python(name_));
  return nb::isinstance<Value>(operand) ? Operand(nb::cast<Value>(operand)) : nb::cast<double>(operand);
}

template <>
Index Argument::as() const {
  if (object_.is_none()) return new_axis;
  if (object_.is(nb::ellipsis())) return ellipsis;
  if (nb::isinstance<nb::slice>(object_)) {
    return Slice{field("start").as<std::optional<Dim>>(), field("stop").as<std::optional<Dim>>(),
                 field("step").as<std::optional<std::int64_t>>().value_or(1)};
  }
  const bool is_integer = PyLong_CheckExact(object_.ptr()) || nb::isinstance(object_, numpy("integer"));
  if (is_integer || nb::isinstance<Dim>(object_)) return as<Dim>();
  return as<Value>();
}

template <>
Colour Argument::as() const {
  auto parts = as<std::vector<std::int64_t>>();
  if (parts.size() == 3) parts.push_back(255);
  if (parts.size() != 4 || std::ranges::min(parts) < 0 || std::ranges::max(parts) > 255)
    reject("red, green, blue and perhaps alpha, from 0 to 255", PyExc_ValueError);
  const auto part = [&](size_t i) { return static_cast<std::uint8_t>(parts[i]); };
  return {part(0), part(1), part(2), part(3)};
}

template <>
InputSize Argument::as() const {
  const auto sizes = as<Dims>();
  if (sizes.size() != 2) reject("(width, height)", PyExc_ValueError);
  return {sizes[0], sizes[1]};
}

template <>
ImageMapping Argument::as() const {
  if (!nb::hasattr(object_, "matrix")) reject("the mapping that image_to_tensor gave");
  return {field("image").as<Value>(), field("matrix").as<Value>(), field("region").as<Value>(),
          field("width").as<Dim>(), field("height").as<Dim>()};
}

template <>
Candidates Argument::as() const {
  if (!nb::hasattr(object_, "objectness")) reject("Candidates, such as a decoder gives");
  return {field("boxes").as<Value>(), field("scores").as<Value>(),
          field("objectness").as<std::optional<Value>>(), field("format").as<BoxFormat>(),
          field("first_class").as<std::int64_t>()};
}

template <>
decltype(ImageToTensorOptions::crop) Argument::as() const {
  if (object_.is_none()) return {};
  if (!nb::isinstance<nb::tuple>(object_) && !nb::isinstance<nb::list>(object_)) return as<Value>();
  const auto corners = as<std::vector<double>>();
  if (corners.size() != 4) reject("(x1, y1, x2, y2)", PyExc_ValueError);
  return CropBox{corners[0], corners[1], corners[2], corners[3]};
}

template <>
Anchor Argument::as() const {
  return one_of<Anchor>({{"centre", Anchor::centre}, {"top_left", Anchor::top_left}});
}

template <>
BlockOrder Argument::as() const {
  using enum BlockOrder;
  return one_of<BlockOrder>({{"pixels_first", pixels_first}, {"channels_first", channels_first}});
}

template <>
BoxFormat Argument::as() const {
  return one_of<BoxFormat>({{"corners", BoxFormat::corners}, {"centre_size", BoxFormat::centre_size}});
}

template <>
ColourChannels Argument::as() const {
  using enum ColourChannels;
  return one_of<ColourChannels>({{"rgb", rgb}, {"bgr", bgr}, {"rgba", rgba}, {"grey", grey}});
}

template <>
Fit Argument::as() const {
  using enum Fit;
  return one_of<Fit>({{"stretch", stretch}, {"letterbox", letterbox}, {"centre_crop", centre_crop}});
}

template <>
Interpolation Argument::as() const {
  using enum Interpolation;
  return one_of<Interpolation>({{"nearest", nearest}, {"linear", linear}, {"cubic", cubic}});
}

template <>
NearestRounding Argument::as() const {
  using enum NearestRounding;
  return one_of<NearestRounding>({{"round_prefer_floor", round_prefer_floor},
                                  {"round_prefer_ceil", round_prefer_ceil},
                                  {"floor", floor},
                                  {"ceil", ceil}});
}

template <>
PadMode Argument::as() const {
  using enum PadMode;
  return one_of<PadMode>({{"constant", constant}, {"reflect", reflect}, {"edge", edge}, {"wrap", wrap}});
}

template <>
PixelFormat Argument::as() const {
  using enum PixelFormat;
  return one_of<PixelFormat>({{"rgba8", rgba8},
                              {"bgra8", bgra8},
                              {"rgb8", rgb8},
                              {"bgr8", bgr8},
                              {"r8", r8},
                              {"nv12", nv12},
                              {"nv21", nv21},
                              {"i420", i420},
                              {"r32f", r32f},
                              {"rgba16f", rgba16f}});
}

template <>
Precision Argument::as() const {
  using enum Precision;
  return one_of<Precision>({{"fp32", fp32}, {"fp16", fp16}, {"auto", automatic}});
}

template <>
ResizeCoordinates Argument::as() const {
  using enum ResizeCoordinates;
  return one_of<ResizeCoordinates>({{"half_pixel", half_pixel},
                                    {"pytorch_half_pixel", pytorch_half_pixel},
                                    {"align_corners", align_corners},
                                    {"asymmetric", asymmetric}});
}

template <>
SamplePadding Argument::as() const {
  using enum SamplePadding;
  return one_of<SamplePadding>({{"zeros", zeros}, {"border", border}, {"reflection", reflection}});
}

template <>
ScatterMode Argument::as() const {
  using enum ScatterMode;
  return one_of<ScatterMode>(
      {{"replace", replace}, {"sum", sum}, {"product", product}, {"max", max}, {"min", min}});
}

template <>
TensorLayout Argument::as() const {
  return one_of<TensorLayout>({{"nchw", TensorLayout::nchw}, {"nhwc", TensorLayout::nhwc}});
}

nb::object to_python(std::string_view text) {
  return owned(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

nb::object to_python(const Dim& dim) { return dim.is_static() ? nb::cast(dim.value()) : nb::cast(dim); }

nb::object to_python(const Tensor& tensor) {
  const Dims dims(tensor.shape().begin(), tensor.shape().end());
  nb::object array = numpy("empty")(to_python(dims), to_python(name_of(tensor.dtype())));
  std::ranges::copy(tensor.bytes(), bytes_of(array).begin());
  return array;
}

nb::object to_python(const Value& value) { return nb::cast(value); }

}  // namespace vkc::python

#include "formats/npy.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/elements.h"
#include "core/errors.h"
#include "core/file_kinds.h"
#include "core/text.h"
#include "formats/text_file.h"
#include "ir/graph.h"
#include "transpose/transpose.h"

namespace vkc::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  DType dtype = f32;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

/// The type without its byte order, such as "f4".
std::string type_code(DType dtype) {
  const char kind = is_float(dtype) ? 'f' : is_signed_integer(dtype) ? 'i' : dtype == boolean ? 'b' : 'u';
  return fmt::format("{}{}", kind, size_of(dtype));
}

/// The format allows any spelling that numpy.dtype takes.
std::optional<DType> parse_type(std::string_view text) {
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  for (size_t i = 0; i < dtype_names.size(); ++i) {
    if (text == type_code(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  return text == "?" ? boolean : text == "f" ? f32 : text == "d" ? f64 : dtype_named(text);
}

Status damaged_header() {
  return invalid("its .npy header is damaged or cut short; write it again with numpy.save");
}

/// What follows `key` and its colon in the header, which is a Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trimmed(header.substr(colon + 1));
}

Result<Shape> parse_tuple(std::string_view text) {
  const size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) return damaged_header();
  Shape shape;
  for (std::string_view part : split(text.substr(1, close - 1), ",")) {
    if (part.ends_with('L')) part.remove_suffix(1);  // Python 2's long integers.
    if (part.empty()) continue;
    const std::optional<int64_t> size = parse_integer(part);
    if (!size) return damaged_header();
    shape.push_back(*size);
  }
  VKC_TRY(check_dims(to_dims(shape)));
  return shape;
}

Result<Header> parse_header(std::string_view text) {
  const std::string_view descr = after_key(text, "descr");
  const std::string_view order = after_key(text, "fortran_order");
  if (descr.size() < 3 || !(order.starts_with("True") || order.starts_with("False"))) return damaged_header();
  VKC_ASSIGN(Shape shape, parse_tuple(after_key(text, "shape")));
  const std::string_view type = descr.substr(1, descr.find(descr[0], 1) - 1);
  if (const std::optional<DType> dtype = parse_type(type))
    return Header{*dtype, type[0] == '>', order[0] == 'T', shape};
  return unsupported("expected integers, floats or booleans, found NumPy type {}; convert it with astype",
                     descr[0] == '[' ? "record" : in_quotes(type.substr(0, 16)));
}

void swap_byte_order(Tensor& tensor) {
  const std::span<std::byte> bytes = tensor.mutable_bytes();
  const size_t width = size_of(tensor.dtype());
  for (size_t at = 0; at < bytes.size(); at += width) std::reverse(&bytes[at], &bytes[at] + width);
}

Result<Tensor> from_fortran_order(const Tensor& tensor) {
  Ints order(tensor.shape().size());
  std::iota(order.rbegin(), order.rend(), 0);
  VKC_ASSIGN(const Tensor stored, tensor.reshaped(permuted(tensor.shape(), order)));
  VKC_ASSIGN(const Tensors transposed, evaluate(op::Transpose{order}, {&stored, 1}));
  return transposed[0];
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(magic); }

Result<Tensor> decode_npy(std::string_view bytes) {
  if (!is_npy(bytes)) {
    if (const std::optional<FileKind> kind = recognise_file(std::as_bytes(std::span(bytes))))
      return invalid("expected a .npy array, found {}; write one array with numpy.save", kind->name);
  }
  if (!is_npy(bytes) || bytes.size() < 12) return damaged_header();
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) return unsupported("expected .npy version 1, 2 or 3, found {}", version);
  const size_t start = version == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t at = start; at-- > 8;) length = length << 8 | static_cast<unsigned char>(bytes[at]);
  if (length > bytes.size() - start) return damaged_header();
  VKC_ASSIGN(const Header header, parse_header(bytes.substr(start, length)));

  const std::span<const std::byte> data = std::as_bytes(std::span(bytes.substr(start + length)));
  const std::uint64_t needed =
      static_cast<std::uint64_t>(element_count(header.shape)) * size_of(header.dtype);
  if (data.size() != needed) {
    return invalid("expected {} bytes of data for {} {}, found {}; the file is {}, so write it again", needed,
                   name_of(header.dtype), to_string(header.shape), data.size(),
                   data.size() < needed ? "truncated" : "more than one array");
  }
  VKC_ASSIGN(Tensor tensor, Tensor::from_bytes(header.dtype, header.shape, data));
  if (header.big_endian) swap_byte_order(tensor);
  if (header.dtype == boolean) {
    // NumPy takes any byte but 0 as true.
    for (std::byte& byte : tensor.mutable_bytes()) byte = std::min(byte, std::byte{1});
  }
  return header.fortran_order ? from_fortran_order(tensor) : tensor;
}

std::string encode_npy(const Tensor& tensor) {
  std::string sizes;
  for (const int64_t size : tensor.shape()) sizes += fmt::format("{}, ", size);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({})}}",
                  size_of(tensor.dtype()) == 1 ? '|' : '<', type_code(tensor.dtype()), sizes);
  constexpr int64_t preamble = 10;
  header.resize(round_up(preamble + std::ssize(header) + 1, 64) - preamble, ' ');
  header.back() = '\n';
  std::string bytes(magic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return bytes.append(header).append(as_text(tensor.bytes()));
}

}  // namespace vkc::cli

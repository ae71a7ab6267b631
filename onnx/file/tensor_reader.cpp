#include "file/tensor_reader.h"

#include <charconv>

#include "core/elements.h"
#include "core/errors.h"
#include "core/limits.h"
#include "core/text.h"
#include "file/model_file.h"
#include "file/tensor_file.h"

namespace vkc::onnx {
namespace {

namespace fs = std::filesystem;

constexpr int32_t stored_externally = 1;

/// By ONNX's number, with NumPy's names.
constexpr auto element_type_names = std::to_array<std::string_view>(
    {"undefined",      "float32",  "uint8",        "int8",           "uint16",
     "int16",          "int32",    "int64",        "string",         "bool",
     "float16",        "float64",  "uint32",       "uint64",         "complex64",
     "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
     "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
     "uint2",          "int2"});

template <class Field>
Result<Tensor> from_field(DType dtype, const Shape& shape, const Field& field) {
  if (field.size() != element_count(shape)) {
    return invalid("shape {} needs {} elements, but there are {}", to_string(shape), element_count(shape),
                   field.size());
  }
  VKC_ASSIGN(const Tensor stored, Tensor::from_bytes(dtype_of<typename Field::value_type>(), shape,
                                                     std::as_bytes(std::span(field.data(), field.size()))));
  if (dtype != f16) return cast_tensor(stored, dtype);
  VKC_ASSIGN(const Tensor bits, cast_tensor(stored, u16));
  return Tensor::from_bytes(f16, shape, bits.bytes());
}

Result<Tensor> from_typed_fields(const proto::Tensor& tensor, DType dtype, const Shape& shape) {
  switch (dtype) {
    case f32: return from_field(dtype, shape, tensor.float_data());
    case f64: return from_field(dtype, shape, tensor.double_data());
    case i64: return from_field(dtype, shape, tensor.int64_data());
    case u32:
    case u64: return from_field(dtype, shape, tensor.uint64_data());
    default: return from_field(dtype, shape, tensor.int32_data());
  }
}

Result<size_t> parse_size(const proto::Entry& entry) {
  size_t size = 0;
  const std::string& text = entry.value();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error == std::errc() && end == text.data() + text.size()) return size;
  return invalid("expected a number for the {} of its external data, found {}", entry.key(), in_quotes(text));
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

/// Model caches link each file of a folder into one store, so a link may also lead to the folder that really
/// holds the model.
bool lies_beside(const fs::path& file, const fs::path& real_target) {
  std::error_code error;
  for (const fs::path& folder : {fs::canonical(fs::absolute(file, error).parent_path(), error),
                                 fs::canonical(file, error).parent_path()}) {
    if (!folder.empty() && is_within(real_target, folder)) return true;
  }
  return false;
}

/// Any byte but 0 is true, and a caller's bool must be 0 or 1.
Result<Tensor> with_plain_booleans(Result<Tensor> tensor) {
  if (!tensor || tensor->dtype() != boolean) return tensor;
  for (std::byte& flag : tensor->mutable_bytes()) flag = std::min(flag, std::byte{1});
  return tensor;
}

Result<Tensor> decode_tensor_file(const fs::path& path, std::span<const std::byte> bytes) {
  proto::Tensor message;
  Result<Tensor> tensor = invalid("expected an ONNX tensor, found an empty, truncated or other kind of file");
  if (!bytes.empty() && parse(bytes, message)) tensor = TensorReader(path).read(message);
  // Containers start with their name, or hold their tensors in the field that a tensor has for segments.
  const bool starts_with_name = !bytes.empty() && bytes[0] == std::byte{0x0a} && !message.has_raw_data();
  if (tensor || !(starts_with_name || message.has_segment())) return tensor;
  return unsupported("expected a tensor, found a sequence, map or optional, which vkc does not support");
}

}  // namespace

Result<DType> element_type(int64_t code) {
  if (code < 1 || code >= std::ssize(element_type_names))
    return invalid("element type {} is not in ONNX", code);
  if (const std::optional<DType> dtype = dtype_named(element_type_names[code])) return *dtype;
  return unsupported(
      "element type {} is not supported; use bool, 8- to 64-bit integers, float16, float32 or float64",
      element_type_names[code]);
}

bool parse(std::span<const std::byte> bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= INT32_MAX && message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

Result<Tensor> TensorReader::read(const proto::Tensor& tensor) {
  VKC_ASSIGN(const DType dtype, element_type(tensor.data_type()));
  const Shape shape(tensor.dims().begin(), tensor.dims().end());
  VKC_TRY(check_size({dtype, to_dims(shape)}));
  if (tensor.has_segment()) return unsupported("it is stored in segments; save it whole");
  if (tensor.data_location() == stored_externally)
    return with_plain_booleans(read_external(tensor, dtype, shape));
  if (tensor.raw_data().empty()) return from_typed_fields(tensor, dtype, shape);
  return with_plain_booleans(Tensor::from_bytes(dtype, shape, std::as_bytes(std::span(tensor.raw_data()))));
}

Result<Tensor> TensorReader::read_external(const proto::Tensor& tensor, DType dtype, const Shape& shape) {
  std::string location;
  size_t offset = 0;
  size_t length = element_count(shape) * size_of(dtype);
  for (const proto::Entry& entry : tensor.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() != "offset" && entry.key() != "length") continue;
    VKC_ASSIGN((entry.key() == "offset" ? offset : length), parse_size(entry));
  }
  VKC_ASSIGN(const FileBytes file, open_beside(location));
  if (offset > file.bytes.size() || length > file.bytes.size() - offset) {
    return invalid("expected {} bytes at offset {} of {}, but that file has {} bytes; copy it again", length,
                   offset, in_quotes(location), file.bytes.size());
  }
  const std::span<const std::byte> bytes = file.bytes.subspan(offset, length);
  if (offset % size_of(dtype) == 0 && dtype != boolean)
    return Tensor::borrow(dtype, shape, bytes, file.owner);
  // Any number of tensors may name the same bytes.
  if (copied_bytes_ + std::ssize(bytes) > max_external_copies * opened_bytes_) {
    return unsupported(
        "the copies of unaligned or boolean external data are above the limit of {} times its size; save "
        "shared weights as one initialiser",
        max_external_copies);
  }
  copied_bytes_ += std::ssize(bytes);
  return Tensor::from_bytes(dtype, shape, bytes);
}

Result<FileBytes> TensorReader::open_beside(const std::string& location) {
  const Status outside =
      invalid("its external data {} is outside the model's folder; save the weights beside the model",
              in_quotes(location));
  if (location.empty()) return invalid("its external data has no location; save the model again");
  if (location.find('\0') != std::string::npos || !is_within(fs::path(location).lexically_normal(), "."))
    return outside;
  const fs::path named = file_.parent_path() / location;
  std::error_code error;
  const fs::path real = fs::canonical(named, error);
  if (error) {
    return failure(StatusCode::io_error, "external data: {}: cannot read it: {}; copy it beside the model",
                   display(named), error.message());
  }
  if (const auto found = opened_.find(real); found != opened_.end()) return found->second;
  if (!lies_beside(file_, real)) return outside;
  VKC_ASSIGN(FileBytes file, read_file(real).with_context("external data"));
  opened_bytes_ += std::ssize(file.bytes);
  return opened_[real] = std::move(file);
}

}  // namespace vkc::onnx

vkc::Result<vkc::Tensor> vkc::read_onnx_tensor(const std::filesystem::path& path) {
  VKC_ASSIGN(const FileBytes file, read_file(path));
  return without_exceptions([&] { return onnx::decode_tensor_file(path, file.bytes); })
      .with_context(display(path));
}

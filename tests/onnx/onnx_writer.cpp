#include "onnx/onnx_writer.h"

#include <bit>
#include <numeric>

#include "core/files.h"
#include "model/model_access.h"

namespace vkc {
namespace {

Message varint(std::uint64_t value) {
  Message bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

Message float_field(int number, float value) {
  const auto bytes = std::bit_cast<std::array<char, 4>>(value);
  return varint(number << 3 | 5) + Message(bytes.begin(), bytes.end());
}

Message attribute(std::string_view name, int64_t type, const Message& value) {
  return field(5, field(1, name) + field(20, type) + value);
}

int64_t onnx_code(DType dtype) {
  constexpr std::array<int64_t, 12> codes = {1, 10, 11, 3, 5, 6, 7, 2, 4, 12, 13, 9};
  return codes[static_cast<size_t>(dtype)];
}

}  // namespace

Message field(int number, int64_t value) { return varint(number << 3) + varint(value); }

Message field(int number, std::string_view bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + Message(bytes);
}

Message int_attribute(std::string_view name, int64_t value) { return attribute(name, 2, field(3, value)); }
Message float_attribute(std::string_view name, float value) {
  return attribute(name, 1, float_field(2, value));
}
Message string_attribute(std::string_view name, std::string_view value) {
  return attribute(name, 3, field(4, value));
}

Message ints_attribute(std::string_view name, const Ints& values) {
  Message list;
  for (const int64_t value : values) list += field(8, value);
  return attribute(name, 7, list);
}

Message floats_attribute(std::string_view name, const std::vector<float>& values) {
  Message list;
  for (const float value : values) list += float_field(7, value);
  return attribute(name, 6, list);
}

Message tensor_header(DType dtype, const Shape& shape) {
  Message message;
  for (const int64_t size : shape) message += field(1, size);
  return message + field(2, onnx_code(dtype));
}

Message tensor_message(const Tensor& tensor) {
  const std::string_view raw(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
  return tensor_header(tensor.dtype(), tensor.shape()) + field(9, raw);
}

Message node_message(std::string_view type, const Words& inputs, const Words& outputs, const Message& more) {
  Message message = field(4, type) + more;
  for (const std::string& input : inputs) message += field(1, input);
  for (const std::string& output : outputs) message += field(2, output);
  return message;
}

OnnxWriter& OnnxWriter::input(std::string_view name, const Dims& dims, DType dtype) {
  Message shape;
  for (const Dim& dim : dims)
    shape += field(1, dim.is_static() ? field(1, dim.value()) : field(2, dim.to_string()));
  const Message type = field(1, field(1, onnx_code(dtype)) + field(2, shape));
  return add_to_graph(field(11, field(1, name) + field(2, type)));
}

OnnxWriter& OnnxWriter::constant(std::string_view name, const Tensor& tensor) {
  return add_to_graph(field(5, field(8, name) + tensor_message(tensor)));
}

OnnxWriter& OnnxWriter::ints(std::string_view name, const Ints& values) {
  return constant(name, must(Tensor::from_values({std::ssize(values)}, values)));
}

OnnxWriter& OnnxWriter::node(std::string_view type, const Words& inputs, const Words& outputs,
                             const Message& more) {
  return add_to_graph(field(1, node_message(type, inputs, outputs, more)));
}

OnnxWriter& OnnxWriter::outputs(Words names) {
  outputs_ = std::move(names);
  return *this;
}

OnnxWriter& OnnxWriter::add_to_graph(const Message& fields) {
  graph_ += fields;
  return *this;
}

OnnxWriter& OnnxWriter::add_to_model(const Message& fields) {
  model_ += fields;
  return *this;
}

Message OnnxWriter::bytes() const {
  Message graph = graph_;
  for (const std::string& output : outputs_) graph += field(12, field(1, output));
  return field(1, 8) + field(7, graph) + field(8, field(2, opset_)) + model_;
}

Result<Model> OnnxWriter::import(const OnnxOptions& options) const {
  return import_onnx(ScratchFolder().write("model.onnx", bytes()), options);
}

std::string OnnxWriter::refusal(const OnnxOptions& options) const {
  const Result<Model> model = import(options);
  const std::string& message = model.status().message();
  return model ? "imported" : message.substr(message.find("model.onnx"));
}

Tensor OnnxWriter::run(const Tensors& inputs) const { return run_model(must(import()), inputs)[0]; }

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() / ("vkc-onnx-" + std::to_string(std::random_device()()))) {
  std::filesystem::create_directory(path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  must(write_file(file, std::as_bytes(std::span(bytes))));
  return file;
}

Tensors run_model(const Model& model, const Tensors& inputs) {
  return run_on_cpu(ModelAccess::graph(model), inputs);
}

Tensor counting(const Shape& shape) {
  Floats values(element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return tensor_of(f32, shape, values);
}

}  // namespace vkc

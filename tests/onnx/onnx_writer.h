// Writes ONNX files field by field, so that a test can also write what no exporter would.
#pragma once

#include <filesystem>

#include "support/example.h"
#include "vkc/onnx.h"

namespace vkc {

/// Encoded protobuf fields. Adding two makes a message with both.
using Message = std::string;

Message field(int number, int64_t value);
Message field(int number, std::string_view bytes);

Message int_attribute(std::string_view name, int64_t value);
Message ints_attribute(std::string_view name, const Ints& values);
Message float_attribute(std::string_view name, float value);
Message floats_attribute(std::string_view name, const std::vector<float>& values);
Message string_attribute(std::string_view name, std::string_view value);

/// Without its elements.
Message tensor_header(DType dtype, const Shape& shape);
Message tensor_message(const Tensor& tensor);
Message node_message(std::string_view type, const Words& inputs, const Words& outputs,
                     const Message& more = {});

/// A model under construction, whose output is the tensor "y" unless others are named.
class OnnxWriter {
 public:
  explicit OnnxWriter(int64_t opset = 17) : opset_(opset) {}

  /// A symbol is written as a named dimension.
  OnnxWriter& input(std::string_view name, const Dims& dims, DType dtype = f32);
  OnnxWriter& constant(std::string_view name, const Tensor& tensor);
  OnnxWriter& ints(std::string_view name, const Ints& values);
  OnnxWriter& node(std::string_view type, const Words& inputs, const Words& outputs,
                   const Message& more = {});
  OnnxWriter& outputs(Words names);
  OnnxWriter& add_to_graph(const Message& fields);
  OnnxWriter& add_to_model(const Message& fields);

  Message bytes() const;
  /// As model.onnx in a folder of its own.
  Result<Model> import(const OnnxOptions& options = {}) const;
  /// The message of an import that fails, from the file's name on; "imported" if it does not.
  std::string refusal(const OnnxOptions& options = {}) const;
  /// The first output on the CPU.
  Tensor run(const Tensors& inputs) const;

 private:
  int64_t opset_;
  Message graph_, model_;
  Words outputs_ = {"y"};
};

/// A new folder, removed with all it holds when this ends.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

Tensors run_model(const Model& model, const Tensors& inputs);
/// float32 0, 1, 2...
Tensor counting(const Shape& shape);

}  // namespace vkc

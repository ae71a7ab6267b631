#pragma once

#include <map>

#include "core/files.h"
#include "onnx_subset.pb.h"
#include "vkc/tensor.h"

namespace vkc::onnx {

/// Whether `bytes` are a well-formed encoding of the message.
bool parse(std::span<const std::byte> bytes, google::protobuf::MessageLite& message);

/// Decodes the tensors of one file, whose elements may lie in other files of its folder.
class TensorReader {
 public:
  explicit TensorReader(std::filesystem::path file) : file_(std::move(file)) {}

  Result<Tensor> read(const proto::Tensor& tensor);

 private:
  Result<Tensor> read_external(const proto::Tensor& tensor, DType dtype, const Shape& shape);
  Result<FileBytes> open_beside(const std::string& location);

  std::filesystem::path file_;
  std::map<std::filesystem::path, FileBytes> opened_;  ///< By where they really lie.
  int64_t opened_bytes_ = 0, copied_bytes_ = 0;
};

}  // namespace vkc::onnx

#pragma once

#include <filesystem>

#include "vkc/tensor.h"

namespace vkc {

/// Reads a .pb file that holds one ONNX tensor. Sequences, optionals and the element types that vkc lacks
/// are refused by name, as StatusCode::unsupported.
Result<Tensor> read_onnx_tensor(const std::filesystem::path& path);

}  // namespace vkc

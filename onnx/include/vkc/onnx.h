#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "vkc/model.h"

namespace vkc {

struct OnnxOptions {
  /// Fixes the symbolic dimensions of the inputs named. Their fixed dimensions must agree.
  std::map<std::string, Shape> shapes;
  /// Freezes the inputs named, which then are no inputs of the model.
  std::map<std::string, Tensor> constants;
};

/// Reads and optimises an ONNX file.
Result<Model> import_onnx(const std::filesystem::path& path, const OnnxOptions& options = {});

}  // namespace vkc

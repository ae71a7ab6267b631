#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "vkc/model.h"

#pragma GCC visibility push(default)
namespace vkc {

struct OnnxOptions {
  /// Fixes the symbolic dimensions of the inputs named. Their fixed dimensions must agree.
  std::map<std::string, Shape> shapes;
  /// Freezes the inputs named, which then are no inputs of the model.
  std::map<std::string, Tensor> constants;
  /// The most entries that a size which depends on data may have, and the most iterations of a loop whose
  /// end does. A run that needs more fails. See docs/dynamic-shapes.md for what holds without it.
  std::optional<std::int64_t> capacity;
  /// Inner tensors, by their names in the file's main graph, to give as outputs after the file's own. Drop
  /// outputs with keep_outputs.
  std::vector<std::string> extra_outputs;
};

/// Reads and optimises an ONNX file.
Result<Model> import_onnx(const std::filesystem::path& path, const OnnxOptions& options = {});

}  // namespace vkc
#pragma GCC visibility pop

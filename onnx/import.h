// Importing for `vkc test`, which has a value for every input.
#pragma once

#include <span>

#include "vkc/onnx.h"

namespace vkc {

struct FrozenImport {
  Model model;
  std::vector<std::string> input_names;  ///< All the file's real inputs, in order.
  std::vector<std::string> frozen;       ///< Those of them that became constants.
};

/// Freezes the inputs that decide structure (axes, target shapes, pads, scales), and never one that is only
/// data. `inputs` are in the file's order.
Result<FrozenImport> import_freezing_structure(const std::filesystem::path& path,
                                               std::span<const Tensor> inputs);

}  // namespace vkc

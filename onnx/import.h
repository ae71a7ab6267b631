// Importing for `vkc test`, which has a value for every input, and for `vkc check`.
#pragma once

#include <span>

#include "vkc/onnx.h"

namespace vkc {

struct FrozenImport {
  Model model;
  std::vector<std::string> input_names;  ///< All the file's real inputs, in order.
  std::vector<std::string> frozen;       ///< Those of them that became constants.
  std::vector<std::string> operators;    ///< The type of each node in the main graph.
};

/// Freezes the inputs that decide structure (axes, target shapes, pads, scales), and never one that is only
/// data. `inputs` are in the file's order.
Result<FrozenImport> import_freezing_structure(const std::filesystem::path& path,
                                               std::span<const Tensor> inputs);

struct Survey {
  /// Each names its node or tensor, and a way out.
  std::vector<std::string> problems;
  /// Problems too, if the nodes that failed before them give results like their first inputs.
  std::vector<std::string> suspicions;
  /// Those whose inputs are not known for certain.
  std::vector<std::string> unchecked_nodes;
  /// The whole model if there is no problem; otherwise what comes before the problems, if anything does.
  std::optional<Model> model;
};

/// Goes on past each problem. Fails only if the file cannot be read, or the options do not match it.
Result<Survey> survey_onnx(const std::filesystem::path& path, const OnnxOptions& options);

}  // namespace vkc

// Finds the first node at which a back end parts from the CPU reference.
#pragma once

#include <functional>

#include "ir/graph.h"
#include "vkc/model.h"

namespace vkc::cli {

/// A node, and how far its result is from the reference's.
struct Difference {
  Origins origins;
  std::string error;
};

struct Comparison {
  /// The first node that gives a wrong result for the inputs that it got.
  std::optional<Difference> fault;
  /// Whether the fault shows only while the node is fused with those before it.
  bool needs_fusion = false;
  /// The first node that is right for its inputs, but turns harmless differences in them into large ones, as
  /// an argmax does at a near tie.
  std::optional<Difference> amplifier;
  Words output_errors;  ///< For each output of the model; empty where it agrees.
  Words unchecked;
};

using Runner = std::function<Result<Tensors>(const Model& model, TensorSpan inputs)>;

Result<Comparison> compare_with_reference(const Model& model, TensorSpan inputs, const Runner& run);

}  // namespace vkc::cli

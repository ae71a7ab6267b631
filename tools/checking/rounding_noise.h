// The CPU reference with made-up rounding errors, several times those of a GPU. What changes under them, such
// as a class at a near tie, cannot be held against a driver.
#pragma once

#include "ir/graph.h"

namespace vkc::cli {

struct RoundingNoise {
  bool in_halves = false;
  int seed = 0;
  /// Of two runs with one seed and opposite signs, one pushes each near tie the wrong way.
  int sign = 1;
};

/// `graph` is from specialize().
Result<Tensors> interpret_with_noise(const Graph& graph, TensorSpan inputs, const RoundingNoise& noise);

}  // namespace vkc::cli

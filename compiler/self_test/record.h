// What a blob keeps of one run of the CPU reference, to check a driver with. See docs/self-test.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/shapes.h"

namespace vkc {

/// An input as it is, or a small copy of it in bytes: stretched to `shape`, each stands for low + step *
/// byte.
struct SampleInput {
  std::string name;
  Tensor stored;
  Shape shape;
  double low = 0, step = 1;
};

/// How an output is read.
struct OutputReading {
  /// A list's rows may come, go and change places at a near tie. Any other output is one row.
  std::optional<size_t> list_axis;
  /// Whether elements are only equal or not, as classes are. A distance is then how many differ.
  bool as_labels = false;
};

struct OutputSummary {
  Shape shape;
  int64_t non_finite = 0;
  /// A few numbers for each row, between which distances are about those between the rows themselves.
  std::vector<double> sketches;
};

/// What rounding may do to an output.
struct Allowance {
  double distance = 0;  ///< Between a row and its match.
  int64_t reach = 0;    ///< How many places away the match may lie.
  int64_t lost_rows = 0;
};

struct ExpectedOutput {
  OutputReading reading;
  OutputSummary summary;
  Allowance fp32, fp16;
};

struct SelfTest {
  std::vector<SampleInput> inputs;      ///< The others keep their defaults.
  std::vector<ExpectedOutput> outputs;  ///< In the model's order.
};

}  // namespace vkc

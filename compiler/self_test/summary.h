// Comparing an output with the few numbers that a self-test keeps of the right one.
#pragma once

#include "self_test/record.h"

namespace vkc {

/// Of a longer list, so many evenly spaced rows are kept.
inline constexpr int64_t most_kept_rows = 256;

int64_t row_count(const OutputReading& reading, const Shape& shape);
/// With the rows that a self-test keeps.
OutputSummary summarise(const OutputReading& reading, const Tensor& output);
/// Whether it could have come from summarise().
Status check_summary(const OutputReading& reading, const OutputSummary& summary);
/// The root mean square of the rows' norms.
double typical_norm(const OutputReading& reading, const OutputSummary& summary);

struct Deviation {
  /// For each kept row, the distance to the nearest within reach. Empty if the shapes do not go together.
  std::vector<double> distances;
  /// Rows without a match of their own, or the difference in length if that is more.
  int64_t lost_rows = 0;
};
Deviation deviation_of(const ExpectedOutput& expected, const Tensor& found, const Allowance& allowance);

struct Verdict {
  bool is_right = false;
  std::string detail;  ///< How far off it is, and how far it may be.
};
Verdict judge(const ExpectedOutput& expected, const Tensor& found, const Allowance& allowance);

}  // namespace vkc

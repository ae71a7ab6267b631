// When an output counts as right.
#pragma once

#include <filesystem>
#include <optional>

#include "vkc/tensor.h"

namespace vkc::cli {

/// Types and shapes must match, integers and booleans must be equal, and NaN and infinity must be in the
/// same places. The rest is up to the rule.
struct Tolerance {
  enum class Rule {
    each_element,  ///< |got - want| <= absolute + relative * |want|; for float16, at least 1e-3 and 1e-2.
    norm,          ///< ||got - want|| <= relative * ||want|| + absolute * sqrt(n).
  };
  Rule rule = Rule::each_element;
  double relative = 1e-3;
  double absolute = 1e-5;
  /// Compares only this many entries along axis 1, such as a detector's best boxes.
  std::optional<std::int64_t> first_rows;
};

/// A tolerance.json, which chooses the norm rule.
Result<Tolerance> read_tolerance(const std::filesystem::path& path);

/// Of the finite elements; 0 if there is none.
double largest_magnitude(const Tensor& tensor);

/// The failure says how the two differ.
Status check_close(const Tensor& got, const Tensor& want, const Tolerance& tolerance);

}  // namespace vkc::cli

#include "checking/output_changes.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"

namespace vkc::cli {

std::string change_between(const Tensor& before, const Tensor& after) {
  if (before.shape() != after.shape())
    return fmt::format("has shape {}, not {}", to_string(after.shape()), to_string(before.shape()));
  const std::vector<double> a = to_doubles(before);
  const std::vector<double> b = to_doubles(after);
  double squares = 0;
  double norm = 0;
  int64_t different = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    squares += std::pow(a[i] - b[i], 2);
    norm += a[i] * a[i];
    different += a[i] != b[i] ? 1 : 0;
  }
  if (!is_float(before.dtype())) return fmt::format("differs in {} of {} elements", different, a.size());
  return fmt::format("has a relative error of {:.1e}", squares == 0 ? 0 : std::sqrt(squares / norm));
}

}  // namespace vkc::cli

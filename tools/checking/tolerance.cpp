#include "checking/tolerance.h"

#include <cmath>

#include "core/elements.h"
#include "core/errors.h"
#include "core/files.h"
#include "core/text.h"
#include "formats/json.h"

namespace vkc::cli {
namespace {

/// The elements of a tensor that are compared.
struct Region {
  Shape shape;
  AxisSplit split;
  int64_t rows;

  bool holds(int64_t index) const { return index / split.inner % split.length < rows; }
};

Region region_of(const Tensor& tensor, const Tolerance& tolerance) {
  if (!tolerance.first_rows || tensor.shape().size() < 2) return {tensor.shape(), {1, 1, tensor.size()}, 1};
  return {tensor.shape(), split_at(tensor.shape(), 1), *tolerance.first_rows};
}

std::string position_of(int64_t index, const Shape& shape) {
  std::vector<std::string> coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    coordinates[axis] = std::to_string(index % shape[axis]);
  }
  return join(coordinates);
}

template <class T, class Agree>
Status check_each(const std::vector<T>& got, const std::vector<T>& want, const Region& region,
                  const Agree& agree) {
  int64_t first = 0, differing = 0;
  for (int64_t i = 0; i < std::ssize(want); ++i) {
    if (!agree(got[i], want[i]) && region.holds(i) && differing++ == 0) first = i;
  }
  if (differing == 0) return {};
  return invalid("{} of {} elements differ; at [{}] expected {}, found {}", differing, want.size(),
                 position_of(first, region.shape), want[first], got[first]);
}

Status check_norm(const std::vector<double>& got, const std::vector<double>& want, const Region& region,
                  const Tolerance& tolerance) {
  double error_squared = 0, want_squared = 0, count = 0;
  for (int64_t i = 0; i < std::ssize(want); ++i) {
    if (!std::isfinite(want[i]) || !region.holds(i)) continue;
    error_squared += (got[i] - want[i]) * (got[i] - want[i]);
    want_squared += want[i] * want[i];
    ++count;
  }
  const double allowed = tolerance.relative * std::sqrt(want_squared) + tolerance.absolute * std::sqrt(count);
  if (std::sqrt(error_squared) <= allowed) return {};
  return invalid("expected an error norm of at most {:.3g}, found {:.3g}", allowed, std::sqrt(error_squared));
}

}  // namespace

Result<Tolerance> read_tolerance(const std::filesystem::path& path) {
  VKC_ASSIGN(const auto numbers, read_json_numbers(path));
  Tolerance tolerance = {.rule = Tolerance::Rule::norm};
  for (const auto& [key, value] : numbers) {
    if (key == "relative" && value >= 0) {
      tolerance.relative = value;
    } else if (key == "absolute" && value >= 0) {
      tolerance.absolute = value;
    } else if (key == "first_rows" && value >= 1 && value <= max_elements && value == std::floor(value)) {
      tolerance.first_rows = static_cast<int64_t>(value);
    } else {
      return invalid(
          R"({}: expected "relative" or "absolute" from 0, or a whole "first_rows" from 1, found {}: {})",
          display(path), in_quotes(key), value);
    }
  }
  return tolerance;
}

double largest_magnitude(const Tensor& tensor) {
  double largest = 0;
  for (const double value : to_doubles(tensor)) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

Status check_close(const Tensor& got, const Tensor& want, const Tolerance& tolerance) {
  if (type_of(got) != type_of(want)) {
    return invalid("expected {}, found {}", to_string(type_of(want)), to_string(type_of(got)));
  }
  const Region region = region_of(want, tolerance);
  if (!is_float(want.dtype())) return check_each(to_ints(got), to_ints(want), region, std::equal_to());

  const bool by_norm = tolerance.rule == Tolerance::Rule::norm;
  const double relative = std::max(tolerance.relative, want.dtype() == f16 ? 1e-2 : 0);
  const double absolute = std::max(tolerance.absolute, want.dtype() == f16 ? 1e-3 : 0);
  const std::vector<double> found = to_doubles(got), expected = to_doubles(want);
  VKC_TRY(check_each(found, expected, region, [&](double a, double b) {
    if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return by_norm || std::abs(a - b) <= absolute + relative * std::abs(b);
  }));
  return by_norm ? check_norm(found, expected, region, tolerance) : Status();
}

}  // namespace vkc::cli

#include "support/compare.h"

#include <fmt/core.h>

#include <cmath>

#include "common/shape_rules.h"
#include "core/elements.h"

namespace vkc {
namespace {

std::string index_text(int64_t offset, const Shape& shape) {
  Dims index;
  for (const int64_t stride : row_major_strides(shape)) {
    index.emplace_back(offset / stride);
    offset %= stride;
  }
  return list_text(index);
}

template <class T, class Agree>
std::string differences(const std::vector<T>& got, const std::vector<T>& want, const Shape& shape,
                        Agree agree) {
  int64_t count = 0;
  int64_t first = 0;
  for (int64_t i = 0; i < std::ssize(want); ++i) {
    if (!agree(got[i], want[i]) && count++ == 0) first = i;
  }
  if (count == 0) return {};
  return fmt::format("{} of {} elements differ; at {} of {} expected {}, found {}", count, want.size(),
                     index_text(first, shape), to_string(shape), want[first], got[first]);
}

}  // namespace

std::string mismatch(const Tensor& got, const Tensor& want) {
  if (type_of(got) != type_of(want)) {
    return fmt::format("expected {}, found {}", to_string(type_of(want)), to_string(type_of(got)));
  }
  if (!is_float(want.dtype())) return differences(to_ints(got), to_ints(want), want.shape(), std::equal_to());
  const double absolute = want.dtype() == f16 ? 1e-3 : 1e-4;
  const double relative = want.dtype() == f16 ? 1e-2 : 1e-3;
  return differences(to_doubles(got), to_doubles(want), want.shape(), [&](double found, double expected) {
    if (std::isnan(expected)) return std::isnan(found);
    if (std::isinf(expected)) return found == expected;
    return std::abs(found - expected) <= absolute + relative * std::abs(expected);
  });
}

}  // namespace vkc

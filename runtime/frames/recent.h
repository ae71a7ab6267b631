// The last few values of a measurement.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace vkc {

template <std::size_t capacity>
class Recent {
 public:
  void add(double value) { values_[added_++ % capacity] = value; }
  std::size_t size() const { return std::min(added_, capacity); }
  /// The value from `age` additions ago, which must be below size().
  double back(std::size_t age = 0) const { return values_[(added_ - 1 - age) % capacity]; }

  /// Of the newest `count`. Of two middle values it is the lower, since delays only ever add time.
  double median_or(double otherwise, std::size_t count = capacity) const {
    count = std::min(count, size());
    if (count == 0) return otherwise;
    std::array<double, capacity> sorted = {};
    for (std::size_t age = 0; age < count; ++age) sorted[age] = back(age);
    const auto middle = sorted.begin() + (count - 1) / 2;
    std::nth_element(sorted.begin(), middle, sorted.begin() + count);
    return *middle;
  }

  double mean() const {
    double sum = 0;
    for (const double value : values_) sum += value;
    return added_ == 0 ? 0 : sum / static_cast<double>(size());
  }

 private:
  std::array<double, capacity> values_ = {};
  std::size_t added_ = 0;
};

}  // namespace vkc

// Taking times, and summing them up.
#pragma once

#include <chrono>
#include <vector>

namespace vkc::cli {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

using Times = std::vector<double>;

struct Spread {
  double min = 0, median = 0, p99 = 0;
};
/// `times` is not empty.
Spread spread_of(Times times);
/// The spread of each column of rows that have one length.
std::vector<Spread> column_spreads(const std::vector<Times>& rows);

}  // namespace vkc::cli

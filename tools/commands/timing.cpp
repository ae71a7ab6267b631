#include "commands/timing.h"

#include <algorithm>

#include "core/shapes.h"

namespace vkc::cli {

Spread spread_of(Times times) {
  std::sort(times.begin(), times.end());
  const int64_t count = std::ssize(times);
  return {times[0], (times[(count - 1) / 2] + times[count / 2]) / 2, times[div_up(count * 99, 100) - 1]};
}

std::vector<Spread> column_spreads(const std::vector<Times>& rows) {
  std::vector<Spread> spreads;
  for (size_t column = 0; !rows.empty() && column < rows[0].size(); ++column) {
    Times times;
    for (const Times& row : rows) times.push_back(row[column]);
    spreads.push_back(spread_of(times));
  }
  return spreads;
}

}  // namespace vkc::cli

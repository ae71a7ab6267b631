// What can be told from the host's clock. Times are milliseconds from any fixed moment.
#pragma once

#include <chrono>

#include "frames/recent.h"
#include "vkc/pace.h"

namespace vkc {

inline double host_ms() { return Milliseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

class RateMeter {
 public:
  void tick(double now) { ticks_.add(now); }

  /// It sinks once the next tick is overdue.
  double per_second(double now) const {
    if (ticks_.size() < 2) return 0;
    const auto intervals = static_cast<double>(ticks_.size() - 1);
    const double first = ticks_.back(ticks_.size() - 1);
    return 1000 / std::max((ticks_.back() - first) / intervals, (now - first) / (intervals + 1));
  }

 private:
  Recent<32> ticks_;
};

/// When the host saw a chunk unfinished and finished, which bounds its time on a device without timestamps.
struct Sightings {
  double submitted = 0, last_busy = 0, done = 0;

  /// It could not start before the chunk before it had ended.
  double least_ms(const Sightings& before) const { return last_busy - std::max(submitted, before.done); }
  double most_ms(const Sightings& before) const { return done - std::max(submitted, before.last_busy); }
};

}  // namespace vkc

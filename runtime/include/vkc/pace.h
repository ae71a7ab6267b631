#pragma once

#include <chrono>

#pragma GCC visibility push(default)
namespace vkc {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// How much work one frame takes on. It may differ from frame to frame.
class Pace {
 public:
  enum class Kind { budget, frames_per_result, layers_per_frame };

  /// GPU time for each frame, such as `4ms`, which the streams of a scheduler share. Zero starts no work.
  template <class Count, class Period>
  constexpr Pace(std::chrono::duration<Count, Period> budget)
      : kind_(Kind::budget), amount_(Milliseconds(budget).count()) {}
  /// Cuts each run into this many chunks of equal time, or into as many as it can be cut into.
  static constexpr Pace frames_per_result(int count) { return {Kind::frames_per_result, count}; }
  /// This many dispatches of each stream, whatever they cost.
  static constexpr Pace layers_per_frame(int count) { return {Kind::layers_per_frame, count}; }

  constexpr Kind kind() const { return kind_; }
  /// Milliseconds, frames or layers.
  constexpr double amount() const { return amount_; }

 private:
  constexpr Pace(Kind kind, int count) : kind_(kind), amount_(count) {}

  Kind kind_;
  double amount_;
};

}  // namespace vkc
#pragma GCC visibility pop

// Each loop has a limit of its own, but those of nested loops multiply. This one holds for a whole run.
#pragma once

#include "core/errors.h"
#include "core/limits.h"

namespace vkc {

/// Counts the times that any loop of one run goes round again.
class Repeats {
 public:
  bool allow_another() { return ++count_ <= max_loop_trips; }
  bool is_past_limit() const { return count_ > max_loop_trips; }

  Status status() const {
    if (!is_past_limit()) return {};
    return invalid(
        "the model's loops are still going after {} iterations in all; that is the limit for a run",
        max_loop_trips);
  }

 private:
  std::int64_t count_ = 0;
};

}  // namespace vkc

// One fault, of the driver or the heap, that strikes at the Nth call that it could strike.
#pragma once

#include <cstddef>

#include "vkc/status.h"

namespace vkc {

struct Fault {
  enum class Kind { none, driver_memory, heap, loss, timeout, pipeline };

  Kind kind = Kind::none;
  int at = 0;          ///< From 1.
  bool lasts = false;  ///< Whether every later call fails too.
};

/// Starts counting calls from here. The default fault ends the one before.
void arm(const Fault& fault);
/// Counts a call that could fail in this way, and says whether it does.
bool strikes(Fault::Kind kind);
bool has_struck();
/// What vkc must make of it.
StatusCode code_for(Fault::Kind kind);

/// While one lives, the allocations that its thread makes can fail, and are remembered until they are freed.
class WatchedHeap {
 public:
  WatchedHeap();
  WatchedHeap(const WatchedHeap&) = delete;
  WatchedHeap& operator=(const WatchedHeap&) = delete;
  ~WatchedHeap();

  static std::size_t live_blocks();
};

/// Suspends that for the test's own work, and the driver's, which must not free what vkc allocated.
class Unwatched {
 public:
  Unwatched();
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
  ~Unwatched();
};

/// For an argument that is passed by value, whose copy is the caller's allocation and not vkc's.
template <class T>
T copy_of(const T& value) {
  const Unwatched unwatched;
  return value;
}

}  // namespace vkc

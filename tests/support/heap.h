// The test programs' operator new and delete, which a test can listen to.
#pragma once

#include <atomic>

namespace vkc {

/// It hears of every thread's allocations, its own too.
class HeapListener {
 public:
  /// Whether the allocation that is asked for now may succeed.
  virtual bool allows() = 0;
  virtual void note_allocated(void* memory) = 0;
  virtual void note_freed(void* memory) = 0;

 protected:
  ~HeapListener() = default;
};

inline std::atomic<HeapListener*> heap_listener = nullptr;

}  // namespace vkc

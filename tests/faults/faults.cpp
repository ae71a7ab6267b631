#include "faults/faults.h"

#include <mutex>
#include <unordered_set>

#include "support/heap.h"

namespace vkc {
namespace {

std::mutex fault_mutex;
Fault armed;
int calls_so_far = 0;

thread_local bool is_watched = false;
thread_local int suspensions = 0;

class Ledger final : public HeapListener {
 public:
  bool allows() override { return !is_watched || suspensions > 0 || !strikes(Fault::Kind::heap); }
  void note_allocated(void* memory) override {
    if (is_watched && suspensions == 0) update([&] { blocks_.insert(memory); });
  }
  void note_freed(void* memory) override {
    if (suspensions == 0) update([&] { blocks_.erase(memory); });
  }

  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return blocks_.size();
  }

 private:
  template <class Change>
  void update(const Change& change) {
    const Unwatched unwatched;
    const std::lock_guard lock(mutex_);
    change();
  }

  std::mutex mutex_;
  std::unordered_set<void*> blocks_;
};

/// Never destroyed, since a thread of the driver may be in it at any time.
Ledger& ledger() {
  static auto* const only = new Ledger();
  return *only;
}

}  // namespace

void arm(const Fault& fault) {
  const std::lock_guard lock(fault_mutex);
  armed = fault;
  calls_so_far = 0;
}

bool strikes(Fault::Kind kind) {
  const std::lock_guard lock(fault_mutex);
  if (kind != armed.kind) return false;
  ++calls_so_far;
  return armed.lasts ? calls_so_far >= armed.at : calls_so_far == armed.at;
}

bool has_struck() {
  const std::lock_guard lock(fault_mutex);
  return armed.kind != Fault::Kind::none && calls_so_far >= armed.at;
}

StatusCode code_for(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::none: break;
    case Fault::Kind::driver_memory:
    case Fault::Kind::heap: return StatusCode::out_of_memory;
    case Fault::Kind::loss: return StatusCode::device_lost;
    case Fault::Kind::timeout: return StatusCode::timed_out;
    case Fault::Kind::pipeline: return StatusCode::pipeline_failed;
  }
  return StatusCode::ok;
}

WatchedHeap::WatchedHeap() {
  heap_listener = &ledger();
  is_watched = true;
}
WatchedHeap::~WatchedHeap() { is_watched = false; }
std::size_t WatchedHeap::live_blocks() { return ledger().size(); }

Unwatched::Unwatched() { ++suspensions; }
Unwatched::~Unwatched() { --suspensions; }

}  // namespace vkc

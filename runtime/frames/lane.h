// The way of a stream's frames through its slots: waiting, running, issued, finished. The scheduler's
// mutex guards all of it.
#pragma once

#include "frames/clocks.h"
#include "frames/slot.h"

namespace vkc {

class Lane {
 public:
  Lane(int priority, const StreamSpec& spec);

  /// No handle, chunk or frame of the caller's uses it. `completed` is the caller's latest complete frame.
  static bool is_free(const std::shared_ptr<Slot>& slot, std::int64_t completed);

  /// A slot to fill with a new frame, or null if the frame has to be dropped. While a slow copy fills a free
  /// slot, the waiting frame can still start.
  std::shared_ptr<Slot> claim(const Slots& slots, bool is_slow, std::int64_t completed);
  void offer(std::shared_ptr<Slot> slot);
  void count_dropped() { ++stats_.dropped; }
  void cancel();
  void reset_feedback() { fed_.reset(); }

  std::shared_ptr<Slot> latest_finished() const { return finished_; }
  std::shared_ptr<Slot> lease_latest(std::int64_t frame);
  StreamStats stats(double now) const;

  Job& job() { return job_; }
  /// The most that one chunk keeps alive for it.
  std::size_t most_kept() const { return most_kept_; }
  /// Puts the waiting frame before the pacer, unless a run is under way.
  void load_job();
  bool needs_capture() const { return waiting_ != nullptr && waiting_->needs_capture(); }
  void drop_waiting();
  void record_capture(VkCommandBuffer commands, Kept& kept);
  void record(VkCommandBuffer commands, const ChunkSlice& slice, std::uint64_t chunk, Kept& kept);
  /// Drops the run that had a part in a chunk that could not be submitted.
  void abandon(std::uint64_t chunk);
  /// Takes note that the chunks up to this one are done.
  Status note_done(std::uint64_t chunk);

 private:
  void count_result(Slot& slot);

  Job job_;
  std::size_t most_kept_;
  std::shared_ptr<Slot> waiting_, running_, finished_;
  Slots issued_;                     ///< Wholly recorded and not known to be done, the oldest first.
  std::shared_ptr<StreamPlan> fed_;  ///< The plan whose feedback goes on from its last run.
  StreamStats stats_;
  RateMeter results_;
  Recent<16> delays_ms_;
};

}  // namespace vkc

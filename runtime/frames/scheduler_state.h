// What a Scheduler is inside: the chunks in flight, and the lanes that they serve.
#pragma once

#include <list>
#include <mutex>

#include "frames/lane.h"
#include "frames/stream_access.h"
#include "gpu/timestamps.h"

namespace vkc {

/// A chunk that is done. Without timestamps `slice_ms` is empty, and the rest is what the host saw.
struct ChunkReport {
  const Chunk& chunk;
  std::span<const double> slice_ms;
  double start_ms, ms;
};

class SchedulerState {
 public:
  /// A chunk is recorded into `commands` if there are any, and otherwise submitted.
  struct Destination {
    const VulkanSync* sync = nullptr;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    std::int64_t frame = 0;
  };

  static Result<std::shared_ptr<SchedulerState>> create(const Device& device,
                                                        const SchedulerOptions& options);
  SchedulerState(Device device, const SchedulerOptions& options);
  ~SchedulerState();

  const Device& device() const { return device_; }
  bool has_timestamps() const { return has_timestamps_; }
  /// It is held for bookkeeping and recording, never over a wait or a copy.
  std::unique_lock<std::mutex> lock() const { return std::unique_lock(mutex_); }

  // These take the lock.
  void attach(Lane& lane);
  /// Takes over the sizes that have a leased slot. Allocates nothing.
  void detach(Lane& lane, std::list<Slots>& sizes);
  Status advance(Pace pace, const Destination& destination);
  void frames_complete(std::int64_t frame);
  Status wait();

  // These need it.
  /// Takes note of the chunks that are done. What fails is left for the next advance() to try again.
  void catch_up();
  std::int64_t completed_frame() const { return completed_frame_; }
  double display_rate(double now) const { return frames_.per_second(now); }

  std::function<void(const ChunkReport&)> on_chunk;

 private:
  struct Flight {
    Chunk chunk;
    bool captures = false;
    Ticket ticket = 0;  ///< 0 if it is in the caller's command buffer.
    std::int64_t frame = 0;
    Sightings sightings;
    Timestamps timestamps;
    Kept kept;
  };

  Queue& queue() const { return GpuContext::of(device_)->queue(); }
  Flight& flight_of(std::uint64_t chunk) { return flights_[chunk % flights_.size()]; }
  Lane& lane_of(const ChunkSlice& slice) const;
  Flight* plan_next(Pace pace);
  Status issue(Flight& flight, const Destination& destination);
  void record(VkCommandBuffer commands, Flight& flight);
  void abandon(Flight& flight);
  Status poll();
  Status land_oldest();
  Status learn_from(const Flight& flight);

  Device device_;
  bool has_timestamps_;
  std::size_t frames_in_flight_;
  mutable std::mutex mutex_;
  std::vector<Lane*> lanes_;
  std::vector<Job*> jobs_;
  std::list<Slots> orphans_;  ///< Of streams that are gone, for their leased results.
  /// A ring. It has room for captures beyond the chunks that may carry work.
  std::vector<Flight> flights_;
  std::uint64_t issued_ = 0, done_ = 0;  ///< Chunks are numbered from 1.
  std::int64_t completed_frame_ = INT64_MIN;
  RateMeter frames_;
  Recent<5> capture_ms_;
  Sightings last_landed_;
  std::vector<double> intervals_ms_;
};

}  // namespace vkc

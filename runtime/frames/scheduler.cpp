#include <numeric>

#include "frames/scheduler_state.h"
#include "gpu/sync_check.h"
#include "vkc/stream_vulkan.h"

namespace vkc {
namespace {

/// The captures, and then each slice.
constexpr uint32_t most_intervals = 1 + Chunk::most_slices;

}  // namespace

SchedulerState::SchedulerState(Device device, const SchedulerOptions& options)
    : device_(std::move(device)),
      has_timestamps_(options.use_timestamps && GpuContext::of(device_)->adapter().timestamp_bits > 0),
      frames_in_flight_(options.frames_in_flight),
      flights_(2 * frames_in_flight_ + 2) {
  intervals_ms_.reserve(most_intervals);
}

Result<std::shared_ptr<SchedulerState>> SchedulerState::create(const Device& device,
                                                               const SchedulerOptions& options) {
  constexpr int most_frames = 16;
  if (options.frames_in_flight < 1 || options.frames_in_flight > most_frames)
    return invalid("expected from 1 to {} frames in flight, found {}", most_frames, options.frames_in_flight);
  auto self = std::make_shared<SchedulerState>(device, options);
  if (!self->has_timestamps_) return self;
  for (Flight& flight : self->flights_) {
    VKC_ASSIGN(flight.timestamps, Timestamps::create(*GpuContext::of(device), most_intervals));
  }
  return self;
}

SchedulerState::~SchedulerState() {
  for (const Flight& flight : flights_) queue().drain(flight.ticket);
}

void SchedulerState::attach(Lane& lane) {
  const auto held = lock();
  size_t most_kept = lane.most_kept();
  for (const Lane* other : lanes_) most_kept += other->most_kept();
  for (Flight& flight : flights_) flight.kept.reserve(most_kept);
  jobs_.reserve(jobs_.size() + 1);
  lanes_.push_back(&lane);
  jobs_.push_back(&lane.job());
}

void SchedulerState::detach(Lane& lane, std::list<Slots>& sizes) {
  const auto held = lock();
  const auto is_leased = [&](const auto& slot) { return slot->leased_to > completed_frame_; };
  for (auto next = sizes.begin(); next != sizes.end();) {
    const auto size = next++;
    if (std::ranges::any_of(*size, is_leased)) orphans_.splice(orphans_.end(), sizes, size);
  }
  std::erase(lanes_, &lane);
  std::erase(jobs_, &lane.job());
}

Status SchedulerState::advance(Pace pace, const Destination& destination) {
  VKC_TRY(check_pace(pace));
  const auto held = lock();
  if (destination.commands != VK_NULL_HANDLE && destination.frame <= completed_frame_) {
    return invalid("expected a frame number above {}, which was reported complete, found {}",
                   completed_frame_, destination.frame);
  }
  VKC_TRY(poll());
  frames_.tick(host_ms());
  if (Flight* flight = plan_next(pace)) return issue(*flight, destination);
  return destination.sync != nullptr ? queue().submit_at_once({}, {}, destination.sync).status() : Status();
}

Lane& SchedulerState::lane_of(const ChunkSlice& slice) const {
  return *lanes_[std::ranges::find(jobs_, slice.job) - jobs_.begin()];
}

/// Null if there is nothing to do, or no room to do it.
SchedulerState::Flight* SchedulerState::plan_next(Pace pace) {
  if (issued_ - done_ == flights_.size()) {
    // After this frame the caller may overwrite what could not be captured.
    for (Lane* lane : lanes_) {
      if (lane->needs_capture()) lane->drop_waiting();
    }
    return nullptr;
  }
  size_t working = 0;
  for (std::uint64_t chunk = done_ + 1; chunk <= issued_; ++chunk)
    working += !flight_of(chunk).chunk.slices.empty();
  for (Lane* lane : lanes_) lane->load_job();
  Flight& flight = flight_of(issued_ + 1);
  flight.captures = std::ranges::any_of(lanes_, &Lane::needs_capture);
  Pacer::plan(jobs_, working < frames_in_flight_ ? pace : Milliseconds(0),
              flight.captures ? capture_ms_.median_or(0) : 0, flight.chunk);
  return flight.captures || !flight.chunk.slices.empty() ? &flight : nullptr;
}

Status SchedulerState::issue(Flight& flight, const Destination& destination) {
  flight.ticket = 0;
  flight.frame = destination.frame;
  const auto record_chunk = [&](VkCommandBuffer commands) {
    record(commands, flight);
    flight.sightings.submitted = flight.sightings.last_busy = host_ms();
  };
  if (destination.commands != VK_NULL_HANDLE) {
    record_chunk(destination.commands);
  } else {
    const Result<Ticket> ticket = queue().submit_at_once(record_chunk, {}, destination.sync);
    if (!ticket) abandon(flight);
    VKC_ASSIGN(flight.ticket, ticket);
  }
  ++issued_;
  return {};
}

void SchedulerState::record(VkCommandBuffer commands, Flight& flight) {
  if (has_timestamps_) flight.timestamps.record_start(commands, 1 + flight.chunk.slices.size());
  for (Lane* lane : lanes_) lane->record_capture(commands, flight.kept);
  if (has_timestamps_) flight.timestamps.record_lap(commands);
  for (const ChunkSlice& slice : flight.chunk.slices) {
    lane_of(slice).record(commands, slice, issued_ + 1, flight.kept);
    if (has_timestamps_) flight.timestamps.record_lap(commands);
  }
}

/// Nothing of the chunk will run, so the frames that had a part in it are dropped.
void SchedulerState::abandon(Flight& flight) {
  for (const ChunkSlice& slice : flight.chunk.slices) lane_of(slice).abandon(issued_ + 1);
  for (Lane* lane : lanes_) {
    if (flight.captures) lane->drop_waiting();
  }
  if (queue().status().ok()) {
    flight.kept.clear();
  } else {
    flight.ticket = queue().latest();  // On a lost device it may be pending all the same.
  }
}

void SchedulerState::catch_up() {
  std::ignore = without_exceptions([&] { return poll(); });
}

Status SchedulerState::poll() {
  while (done_ < issued_) {
    Flight& flight = flight_of(done_ + 1);
    const double now = host_ms();
    if (flight.ticket != 0 ? queue().is_done(flight.ticket) : flight.frame <= completed_frame_) {
      flight.sightings.done = host_ms();
      VKC_TRY(land_oldest());
      continue;
    }
    // That the caller has not reported a frame yet says nothing of the GPU.
    if (flight.ticket != 0) flight.sightings.last_busy = now;
    break;
  }
  return queue().status();
}

/// After a failure it can be called again.
Status SchedulerState::land_oldest() {
  Flight& flight = flight_of(done_ + 1);
  VKC_TRY(queue().status());
  for (Lane* lane : lanes_) VKC_TRY(lane->note_done(done_ + 1));
  VKC_TRY(learn_from(flight));
  last_landed_ = flight.sightings;
  flight.kept.clear();
  ++done_;
  return {};
}

Status SchedulerState::learn_from(const Flight& flight) {
  const Sightings& seen = flight.sightings;
  ChunkReport report = {flight.chunk, {}, seen.submitted, seen.most_ms(last_landed_)};
  if (has_timestamps_) {
    VKC_ASSIGN(report.start_ms, flight.timestamps.read_ms(intervals_ms_));
    if (flight.captures) capture_ms_.add(intervals_ms_[0]);
    report.slice_ms = std::span(intervals_ms_).subspan(1);
    report.ms = std::accumulate(intervals_ms_.begin(), intervals_ms_.end(), 0.0);
    Pacer::observe(flight.chunk, report.slice_ms);
  } else {
    Pacer::observe_bounds(flight.chunk, seen.least_ms(last_landed_), report.ms);
  }
  if (on_chunk) on_chunk(report);
  return {};
}

void SchedulerState::frames_complete(std::int64_t frame) {
  const auto held = lock();
  completed_frame_ = std::max(completed_frame_, frame);
  for (Slots& slots : orphans_)
    std::erase_if(slots, [&](const auto& slot) { return slot->leased_to <= completed_frame_; });
  orphans_.remove_if([](const Slots& slots) { return slots.empty(); });
  catch_up();
}

Status SchedulerState::wait() {
  auto held = lock();
  for (std::uint64_t chunk = done_ + 1, last = issued_; chunk <= last; ++chunk) {
    const Ticket ticket = flight_of(chunk).ticket;
    if (ticket == 0 || queue().is_done(ticket)) continue;
    held.unlock();
    VKC_TRY(queue().wait(ticket));
    held.lock();
    if (chunk > done_) flight_of(chunk).sightings.last_busy = host_ms();
    VKC_TRY(poll());
  }
  return poll();
}

Result<Scheduler> Scheduler::create(const Device& device, const SchedulerOptions& options) {
  return without_exceptions([&]() -> Result<Scheduler> {
    VKC_ASSIGN(std::shared_ptr<SchedulerState> state, SchedulerState::create(device, options));
    return Scheduler(std::move(state));
  });
}

Status Scheduler::advance(Pace pace) const {
  return without_exceptions([&] { return state_->advance(pace, {}); });
}

void Scheduler::frames_complete(std::int64_t frame) const { state_->frames_complete(frame); }

Status Scheduler::wait() const {
  return without_exceptions([&] { return state_->wait(); });
}

Status advance(const Scheduler& scheduler, Pace pace, const VulkanSync& sync) {
  return without_exceptions([&]() -> Status {
    VKC_TRY(check_sync(sync));
    return StreamAccess::state(scheduler).advance(pace, {.sync = &sync});
  });
}

Status record(const Scheduler& scheduler, Pace pace, VkCommandBuffer commands, std::int64_t frame) {
  return without_exceptions([&]() -> Status {
    if (commands == VK_NULL_HANDLE)
      return invalid("expected a command buffer for the chunk, found a null handle");
    return StreamAccess::state(scheduler).advance(pace, {.commands = commands, .frame = frame});
  });
}

}  // namespace vkc

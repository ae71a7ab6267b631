#include "frames/lane.h"

#include "core/sole_owner.h"

namespace vkc {

Lane::Lane(int priority, const StreamSpec& spec)
    : job_(priority), most_kept_(spec.signature.inputs.size() + 2) {
  issued_.reserve(spec.slots);
}

bool Lane::is_free(const std::shared_ptr<Slot>& slot, std::int64_t completed) {
  return is_sole_owner(slot) && slot->leased_to <= completed;
}

std::shared_ptr<Slot> Lane::claim(const Slots& slots, bool is_slow, std::int64_t completed) {
  ++stats_.submitted;
  const bool can_replace = waiting_ != nullptr && waiting_->shared == slots.front()->shared;
  const auto free = std::ranges::find_if(slots, [&](const auto& slot) { return is_free(slot, completed); });
  if (free != slots.end() && (is_slow || !can_replace)) return *free;
  count_dropped();
  return can_replace ? std::move(waiting_) : nullptr;
}

void Lane::offer(std::shared_ptr<Slot> slot) {
  drop_waiting();
  slot->is_counted = false;
  slot->finished = false;
  slot->repeats = {};
  waiting_ = std::move(slot);
}

void Lane::drop_waiting() {
  if (waiting_ == nullptr) return;
  for (Slot::Input& input : waiting_->inputs) input.to_capture = {};
  waiting_.reset();
  count_dropped();
}

void Lane::cancel() {
  drop_waiting();
  job_.stop();
  if (std::exchange(running_, nullptr) != nullptr) count_dropped();
  stats_.dropped += std::erase_if(issued_, [](const auto& slot) { return !slot->is_counted; });
}

std::shared_ptr<Slot> Lane::lease_latest(std::int64_t frame) {
  const std::shared_ptr<Slot>& slot = issued_.empty() ? finished_ : issued_.back();
  if (slot == nullptr) return nullptr;
  slot->leased_to = std::max(slot->leased_to, frame);
  count_result(*slot);
  return slot;
}

void Lane::count_result(Slot& slot) {
  if (std::exchange(slot.is_counted, true)) return;
  const double now = host_ms();
  ++stats_.results;
  results_.tick(now);
  delays_ms_.add(now - slot.submitted_ms);
}

StreamStats Lane::stats(double now) const {
  StreamStats stats = stats_;
  stats.result_rate = results_.per_second(now);
  stats.delay = Milliseconds(delays_ms_.mean());
  return stats;
}

void Lane::load_job() {
  if (job_.is_started()) return;
  if (waiting_ == nullptr) return job_.stop();
  job_.load(waiting_->shared->costs, waiting_->shared->plan().jumps);
}

void Lane::record_capture(VkCommandBuffer commands, Kept& kept) {
  if (!needs_capture()) return;
  kept.push_back(waiting_);
  waiting_->record_capture(commands, kept);
}

void Lane::record(VkCommandBuffer commands, const ChunkSlice& slice, std::uint64_t chunk, Kept& kept) {
  if (slice.starts_run) {
    running_ = std::move(waiting_);
    running_->record_start(commands, std::exchange(fed_, running_->shared) != running_->shared);
  }
  if (std::exchange(running_->last_chunk, chunk) != chunk) kept.push_back(running_);
  running_->record(commands, slice);
  stats_.overruns += slice.overruns;
  if (slice.ends_run) issued_.push_back(std::move(running_));
}

void Lane::abandon(std::uint64_t chunk) {
  job_.stop();
  reset_feedback();
  if (!issued_.empty() && issued_.back()->last_chunk == chunk) {
    running_ = std::move(issued_.back());
    issued_.pop_back();
  }
  if (running_ == nullptr) return;
  running_->last_chunk = 0;
  for (Slot::Input& input : running_->inputs) input.version = 0;
  running_.reset();
  count_dropped();
}

Status Lane::note_done(std::uint64_t chunk) {
  while (!issued_.empty() && issued_.front()->last_chunk <= chunk) {
    VKC_TRY(issued_.front()->finish());
    finished_ = std::move(issued_.front());
    issued_.erase(issued_.begin());
    count_result(*finished_);
    if (finished_->fault != 0 || finished_->repeats.is_past_limit()) reset_feedback();
  }
  if (const std::optional<size_t> jump = job_.awaited_jump(); jump && running_->last_chunk <= chunk) {
    VKC_ASSIGN(const size_t segment, running_->shared->executable->next_segment(*jump, running_->repeats));
    job_.resume_at(segment);
  }
  return {};
}

}  // namespace vkc

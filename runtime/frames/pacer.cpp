#include "frames/pacer.h"

#include <cmath>

#include "core/errors.h"
#include "frames/cuts.h"

namespace vkc {
namespace {

/// A timestamp stalls some GPUs for microseconds, so light dispatches share one.
constexpr double ms_between_timestamps = 0.5;
/// Slices are kept back for the segments and jobs that follow.
constexpr std::size_t most_timed_slices = Chunk::most_slices - 64;

/// Where the slice that starts `open` ends.
Position slice_end(const CostModel& costs, Span open) {
  double ms = 0;
  for (std::size_t dispatch = costs.dispatch_at(open.from); open.from < open.to; ++dispatch) {
    if (ms > 0 && !costs.is_settled(dispatch)) break;
    const Position end = std::min(open.to, costs.start_of(dispatch + 1));
    ms += costs.ms({open.from, end});
    open.from = end;
    if (ms >= ms_between_timestamps || !costs.is_settled(dispatch)) break;
  }
  return open.from;
}

/// Adds at least one, even for no work.
void add_slices(Job& job, CostModel& costs, Span span, Chunk& chunk) {
  do {
    const Position end = chunk.slices.size() < most_timed_slices ? slice_end(costs, span) : span.to;
    chunk.slices.push_back({.job = &job, .costs = &costs, .span = {span.from, end}});
    span.from = end;
  } while (span.from < span.to);
}

/// Calls visit(first, end) for each run of slices that share a cost model.
template <class Visit>
void for_each_model(const Chunk& chunk, Visit visit) {
  for (std::size_t first = 0, end = 0; first < chunk.slices.size(); first = end) {
    while (end < chunk.slices.size() && chunk.slices[end].costs == chunk.slices[first].costs) ++end;
    visit(first, end);
  }
}

}  // namespace

void Job::load(CostModel& costs, std::span<const Jump> jumps) {
  costs_ = &costs;
  jumps_ = jumps;
  frames_ = 0;
  resume_at(0);
}

std::optional<std::size_t> Job::awaited_jump() const {
  return state_ == State::awaiting ? std::optional(segment_) : std::nullopt;
}

void Job::resume_at(std::size_t segment) {
  state_ = State::ready;
  segment_ = segment;
  position_ = segment == 0 ? 0 : costs_->start_of(jumps_[segment - 1].end);
}

Position Job::segment_end() const {
  return segment_ == jumps_.size() ? costs_->end() : costs_->start_of(jumps_[segment_].end);
}

Status check_pace(Pace pace) {
  if (pace.kind() == Pace::Kind::budget) {
    return pace.amount() >= 0 ? Status() : invalid("expected a budget from 0 ms, found {} ms", pace.amount());
  }
  if (pace.amount() >= 1) return {};
  return invalid("expected 1 or more {}, found {}",
                 pace.kind() == Pace::Kind::frames_per_result ? "frames per result" : "layers per frame",
                 pace.amount());
}

void Pacer::plan(std::span<Job* const> jobs, Pace pace, double spent_ms, Chunk& chunk) {
  chunk.slices.clear();
  if (pace.amount() == 0) return;
  for (Job* job : jobs) job->served_ = false;
  double planned_ms = 0;
  while (Job* job = most_deserving(jobs)) {
    job->served_ = true;
    const double ms = serve(*job, pace, pace.amount() - spent_ms - planned_ms, planned_ms == 0, chunk);
    job->debt_ms_ += ms / job->priority_;
    planned_ms += ms;
  }
  if (chunk.slices.empty()) return;
  // A job that wanted little cannot save up for long, or it would later starve the others.
  double most = -HUGE_VAL;
  for (const Job* job : jobs) most = std::max(most, job->debt_ms_);
  const double savings = 2 * std::max(planned_ms, pace.kind() == Pace::Kind::budget ? pace.amount() : 0);
  for (Job* job : jobs) job->debt_ms_ = std::max(job->debt_ms_ - most, -savings);
}

Job* Pacer::most_deserving(std::span<Job* const> jobs) {
  const auto rank = [](const Job* job) { return std::pair(job->debt_ms_, -job->priority_); };
  Job* best = nullptr;
  for (Job* job : jobs) {
    if (job->state_ == Job::State::ready && !job->served_ && (!best || rank(job) < rank(best))) best = job;
  }
  return best;
}

/// Gives the milliseconds that it took of the allowance.
double Pacer::serve(Job& job, Pace pace, double allowance_ms, bool is_first, Chunk& chunk) {
  CostModel& costs = *job.costs_;
  const std::size_t first_slice = chunk.slices.size();
  const double count = pace.amount();
  double taken_ms = 0;
  std::size_t layers = 0;
  while (chunk.slices.size() < Chunk::most_slices) {
    const Span open = {job.position_, job.segment_end()};
    const std::size_t dispatch = costs.dispatch_at(open.from);
    Position cut = open.to;
    bool overruns = false;
    if (pace.kind() == Pace::Kind::budget) {
      cut = cut_by_time(costs, open, (allowance_ms - taken_ms) * costs.safe_share(), pace.amount());
      // The job that comes first always moves, however small the budget.
      if (cut == open.from && taken_ms == 0 && is_first) {
        cut = cut_at_grain(costs, open);
        overruns = costs.ms({open.from, cut}) > allowance_ms;
      }
    } else if (pace.kind() == Pace::Kind::layers_per_frame) {
      const std::size_t end = dispatch + static_cast<std::size_t>(count) - layers;
      cut = std::min(cut, costs.start_of(std::min(end, costs.dispatch_count())));
    } else {
      const std::int64_t frames_left = static_cast<std::int64_t>(count) - job.frames_;
      const bool has_had_its_share = taken_ms > 0 && frames_left > 1;
      cut = has_had_its_share ? open.from : std::min(cut, cut_evenly(costs, open.from, frames_left));
    }
    if (cut == open.from && cut != open.to) break;

    add_slices(job, costs, {open.from, cut}, chunk);
    chunk.slices.back().overruns = overruns;
    taken_ms += costs.ms({open.from, cut}) / costs.safe_share();
    layers += costs.dispatch_at(cut) - dispatch;
    job.position_ = cut;
    if (cut != open.to || !pass_segment_end(job, chunk.slices.back())) break;
  }
  if (chunk.slices.size() > first_slice) chunk.slices[first_slice].starts_run = job.frames_++ == 0;
  return taken_ms;
}

/// Whether the job can go on in this chunk.
bool Pacer::pass_segment_end(Job& job, ChunkSlice& last) {
  if (job.segment_ == job.jumps_.size()) {
    last.ends_run = true;
    job.stop();
  } else if (const Jump& jump = job.jumps_[job.segment_]; jump.condition) {
    last.jump = job.segment_;
    job.state_ = Job::State::awaiting;
  } else {
    job.resume_at(jump.next);
  }
  return job.state_ == Job::State::ready;
}

void Pacer::observe(const Chunk& chunk, std::span<const double> slice_ms) {
  for_each_model(chunk, [&](std::size_t first, std::size_t end) {
    std::array<Timing, Chunk::most_slices> timings;
    std::size_t count = 0;
    for (std::size_t i = first; i < end; ++i) {
      const Span span = chunk.slices[i].span;
      if (span.from < span.to) timings[count++] = {span, slice_ms[i]};
    }
    chunk.slices[first].costs->observe(std::span(timings).first(count));
  });
}

void Pacer::observe_bounds(const Chunk& chunk, double least_ms, double most_ms) {
  // The host cannot tell a slow chunk from one that queued behind other work, so it believes only so much.
  constexpr double most_slowdown = 8;
  // Nor does it see a device recover while chunks end well within a frame, so it keeps trying a little more.
  constexpr double recovery = 0.97;
  double predicted_ms = 0;
  for (const ChunkSlice& slice : chunk.slices) predicted_ms += slice.costs->ms(slice.span);
  if (predicted_ms == 0) return;
  for_each_model(chunk, [&](std::size_t first, std::size_t) {
    CostModel& costs = *chunk.slices[first].costs;
    const double per_ms = costs.slowdown() / predicted_ms;
    const double hoped = std::max(costs.slowdown() * recovery, std::min(costs.slowdown(), 1.0));
    const double ratio = std::min(std::max(hoped, least_ms * per_ms), most_ms * per_ms);
    costs.observe_slowdown(std::clamp(ratio, 1 / most_slowdown, most_slowdown));
  });
}

std::vector<ForecastChunk> forecast_chunks(CostModel costs, std::span<const Jump> jumps, Pace pace) {
  std::vector<Jump> straight(jumps.begin(), jumps.end());
  for (std::size_t i = 0; i < straight.size(); ++i) straight[i].next = i + 1;
  Job job;
  job.load(costs, straight);
  std::vector<ForecastChunk> chunks;
  for (Chunk chunk;;) {
    Pacer::plan(std::array{&job}, pace, 0, chunk);
    if (chunk.slices.empty()) return chunks;
    const Span span = {chunk.slices.front().span.from, chunk.slices.back().span.to};
    chunks.push_back({span, costs.ms(span), std::ranges::any_of(chunk.slices, &ChunkSlice::overruns)});
    if (const std::optional<std::size_t> jump = job.awaited_jump()) job.resume_at(*jump + 1);
  }
}

}  // namespace vkc

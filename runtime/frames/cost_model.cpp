#include "frames/cost_model.h"

#include <cmath>

namespace vkc {
namespace {

/// A first run is no guide: drivers compile and page memory in during it.
constexpr int runs_to_settle = 2;
/// Below what any clock resolves. It keeps costs above zero.
constexpr double shortest_ms = 1e-5;

}  // namespace

CostModel::CostModel(std::span<const Workload> dispatches) : starts_(1, 0) {
  for (const Workload& workload : dispatches) {
    entries_.push_back({.workload = workload});
    starts_.push_back(starts_.back() + workload.parts);
  }
}

std::size_t CostModel::dispatch_at(Position position) const {
  return std::upper_bound(starts_.begin(), starts_.end(), position) - starts_.begin() - 1;
}

double CostModel::part_ms(std::size_t dispatch) const {
  const Entry& entry = entries_[dispatch];
  const double whole = entry.ms > 0 ? entry.ms : entry.workload.guessed_ms * guess_scale_;
  return whole * slowdown_ / static_cast<double>(entry.workload.parts);
}

double CostModel::ms(Span span) const {
  double total = 0;
  for_each_piece(span, [&](std::size_t dispatch, Span piece) {
    total += part_ms(dispatch) * static_cast<double>(piece.to - piece.from);
  });
  return total;
}

double CostModel::safe_share() const { return 1 / (1 + std::clamp(2.5 * typical_error_, 0.02, 0.35)); }

bool CostModel::is_settled(std::size_t dispatch) const { return entries_[dispatch].runs >= runs_to_settle; }

void CostModel::observe(std::span<const Timing> timings) {
  observe_speed(timings);
  // Only the product of a cost and the slowdown is seen. Leaving a little of the slowdown in each cost
  // draws it back to 1, so that the two cannot drift apart without end.
  const double usual_slowdown = std::pow(slowdowns_.median_or(1), 0.98);
  for (const Timing& timing : timings) observe_costs(timing, usual_slowdown);
}

void CostModel::calibrate(const Timing& timing) { observe_costs(timing, 1); }

/// Dispatches that share a timestamp share its surprise.
void CostModel::observe_costs(const Timing& timing, double slowdown) {
  const double ratio = std::max(timing.ms, shortest_ms) / slowdown / ms(timing.span);
  for_each_piece(timing.span, [&](std::size_t dispatch, Span piece) {
    observe_piece(dispatch, piece, ms(piece) * ratio);
  });
  guess_scale_ = guess_errors_.median_or(1);
}

void CostModel::observe_speed(std::span<const Timing> timings) {
  double predicted = 0, measured = 0;
  for (const Timing& timing : timings) {
    bool settled = true;
    for_each_piece(timing.span, [&](std::size_t dispatch, Span) { settled &= is_settled(dispatch); });
    if (!settled) continue;
    predicted += ms(timing.span);
    measured += std::max(timing.ms, shortest_ms);
  }
  if (predicted == 0) return;
  // Only an overrun needs room.
  typical_error_ += 0.05 * (std::clamp(2 * (measured / predicted - 1), 0.0, 0.6) - typical_error_);
  observe_slowdown(slowdown_ * measured / predicted);
}

void CostModel::observe_slowdown(double ratio) {
  if (slowdowns_.size() == 0) slowdowns_.add(1);
  slowdowns_.add(ratio);
  // One slow chunk is noise, and two are a slower device. A faster one has to prove itself for longer.
  slowdown_ = std::max(slowdowns_.median_or(1, 3), slowdowns_.median_or(1));
}

void CostModel::observe_piece(std::size_t dispatch, Span piece, double ms) {
  Entry& entry = entries_[dispatch];
  const auto whole_from = [&](double time, std::int64_t parts) {
    return time * static_cast<double>(entry.workload.parts) / static_cast<double>(parts);
  };
  if (piece.from == starts_[dispatch]) {
    entry.ms_so_far = 0;
    entry.parts_so_far = 0;
  }
  entry.ms_so_far += ms;
  entry.parts_so_far += piece.to - piece.from;
  if (!is_settled(dispatch)) entry.ms = whole_from(ms, piece.to - piece.from);
  if (entry.runs == 0) guess_errors_.add(entry.ms / entry.workload.guessed_ms);
  if (piece.to != starts_[dispatch + 1]) return;

  const double sample = whole_from(entry.ms_so_far, entry.parts_so_far);
  if (entry.runs > 0) entry.samples.add(sample);
  entry.ms = entry.samples.median_or(sample);
  entry.runs = std::min(entry.runs + 1, runs_to_settle);
}

}  // namespace vkc

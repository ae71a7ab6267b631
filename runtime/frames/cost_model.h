// What each part of a plan costs on the GPU: first a guess from its sizes, then what was measured.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "frames/recent.h"

namespace vkc {

/// A place in a plan. Each dispatch is a row of equal parts, and a chunk may end after any of them.
using Position = std::int64_t;

struct Span {
  Position from = 0, to = 0;
};

struct Timing {
  Span span;
  double ms = 0;
};

/// What is known of a dispatch before it has run.
struct Workload {
  double guessed_ms = 0;
  std::int64_t parts = 1;
  /// Fewer parts than this would leave the device partly idle, and so take no less time.
  std::int64_t grain = 1;
};

class CostModel {
 public:
  explicit CostModel(std::span<const Workload> dispatches);

  std::size_t dispatch_count() const { return entries_.size(); }
  /// `dispatch` may be dispatch_count(), for the end.
  Position start_of(std::size_t dispatch) const { return starts_[dispatch]; }
  Span span_of(std::size_t dispatch) const { return {starts_[dispatch], starts_[dispatch + 1]}; }
  Position end() const { return starts_.back(); }
  std::size_t dispatch_at(Position position) const;
  std::int64_t grain(std::size_t dispatch) const { return entries_[dispatch].workload.grain; }

  /// At the device's present speed.
  double part_ms(std::size_t dispatch) const;
  double ms(Span span) const;
  /// The share of a budget to plan for. It is smaller when chunks have strayed from their predictions.
  double safe_share() const;
  /// Whether it has been timed often enough to share a timestamp with its neighbours.
  bool is_settled(std::size_t dispatch) const;

  /// Learns from the timings of one chunk.
  void observe(std::span<const Timing> timings);
  /// Learns the cost of whole dispatches, taking the device's speed as it is now to be its usual one.
  void calibrate(const Timing& timing);
  /// Learns only how the speed of the whole device has changed, from a chunk that took `ratio` times as
  /// long as it was first timed to.
  void observe_slowdown(double ratio);
  double slowdown() const { return slowdown_; }

  /// Calls visit(dispatch, the part of `span` within it).
  template <class Visit>
  void for_each_piece(Span span, Visit visit) const {
    for (std::size_t dispatch = dispatch_at(span.from); span.from < span.to; ++dispatch) {
      const Position end = std::min(span.to, starts_[dispatch + 1]);
      visit(dispatch, Span{span.from, end});
      span.from = end;
    }
  }

 private:
  struct Entry {
    Workload workload;
    double ms = 0;  ///< Of the whole dispatch, at a slowdown of 1. Zero until it is timed.
    int runs = 0;
    Recent<5> samples;
    double ms_so_far = 0;  ///< Of the pieces of the present run.
    std::int64_t parts_so_far = 0;
  };

  void observe_speed(std::span<const Timing> timings);
  void observe_costs(const Timing& timing, double slowdown);
  void observe_piece(std::size_t dispatch, Span piece, double ms);

  std::vector<Entry> entries_;
  std::vector<Position> starts_;
  Recent<5> guess_errors_;  ///< Measured over guessed, which corrects the dispatches not yet timed.
  double guess_scale_ = 1;
  Recent<9> slowdowns_;
  double slowdown_ = 1;
  double typical_error_ = 0.05;
};

}  // namespace vkc
